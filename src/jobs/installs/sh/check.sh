# Answers `way <way>`, and leaves nothing behind.
. ./way.sh

mkdir -p "${installs%/*}" && trial=$beside.$$ || exit
[ -d "${beside%/*}" ] || trial=$installs.$$-store
find_way "$installs.$$" "$trial" && echo "way $way"
