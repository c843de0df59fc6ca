# Keeps standard input as it arrives, in bounded space: the first part and the last two.
# $1  the first part's file. Later parts are $1.1, $1.2 and so on, and $1.last holds the newest one's number.
# $2  the bytes in a part
# $3  "show" to print the first part too
umask 077
part=0 file=$1 size=0 show=${3-}
: >"$file"
echo 0 >"$1.last"
# Unlike head and split, dd writes what it has read without waiting for more.
batch() { dd bs=4096 count=256 2>/dev/null; }
while :; do
  if [ -n "$show" ]; then batch | tee -a "$file"; else batch >>"$file"; fi
  before=$size
  size=$(($(wc -c <"$file") + 0))
  [ "$size" -gt "$before" ] || break
  [ "$size" -ge "$2" ] || continue
  [ -z "$show" ] || printf '\n%s\n' "[crew: the rest is too long to show here; crew logs has its end]"
  part=$((part + 1)) size=0 show=
  file=$1.$part
  echo "$part" >"$1.last"
  rm -f "$1.$((part - 2))"
done 2>/dev/null
# A full disk must not end the program that is printing.
exec cat >/dev/null
