# Stands in for ssh, and is given git's command as $2. What rc files print would break git's protocol, and is skipped.
: "${connect?}"
eval "$connect $(printf %s "$2" | base64 | tr -d '\n')" |
  { while read -r line && [ "$line" != crew-git ]; do :; done; exec cat; }
