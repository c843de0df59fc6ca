# Library: how every script that outlives crew begins.
: "${search_path?}" "${notes?}"

PATH=$search_path
note() { echo "$*" >>"$notes"; }
