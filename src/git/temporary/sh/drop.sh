# Removes a checkout that was made for one job. Nothing in it is anyone's work, so nothing is looked at or saved.
: "${ref?}"
. ../../sh/clone.sh

tip=$(tip_of "$ref")
. ../../sh/discard.sh
