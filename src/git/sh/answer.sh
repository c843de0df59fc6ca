# Library: answers in lines of the form `<word> <text>`, as `answers` and `outputOf` read them.
say() { printf '%s\n' "$*"; }
refuse() { say "refused $1"; say "remedy $2"; exit 1; }
