#!/bin/bash
# Today's program still has each command, option and shipped profile of a release.
# usage: same_commands.sh RELEASE_FOLDER PROGRAM
set -euo pipefail
release=$1 program=$2

status=0
while read -r command options; do
    help=$("$program" "$command" --help)
    for option in $options; do
        [[ $help == *$'\n  '"$option "* ]] || { echo "$command has lost $option"; status=1; }
    done
done < "$release/commands.txt"
while read -r profile; do
    "$program" devices --profile "$profile" > /dev/null || status=1
done < "$release/profiles.txt"
exit $status
