omh_work=$(mktemp -d) || exit 0
trap 'rm -rf "$omh_work"' EXIT
trap 'exit 0' HUP INT TERM
printf '%s' "$omh_payload" >"$omh_work/payload"
jq -c --argjson hook "$omh_hook" "$omh_calls" "$omh_work/payload" >"$omh_work/calls"
[ -s "$omh_work/calls" ] || exit 0

# Files take the output, since a pipe would stay open for whatever the script leaves running.
set --
omh_n=0 omh_count=$(wc -l <"$omh_work/calls")
while [ $((omh_n += 1)) -le $((omh_count)) ]; do
	sed -n "${omh_n}p" "$omh_work/calls" >"$omh_work/in"
	sh -c "$omh_script" 3>&- <"$omh_work/in" >"$omh_work/out$omh_n" 2>"$omh_work/err$omh_n"
	set -- "$@" --arg "status$omh_n" $? \
		--rawfile "out$omh_n" "$omh_work/out$omh_n" --rawfile "err$omh_n" "$omh_work/err$omh_n"
done
jq -nr "$@" --argjson hook "$omh_hook" --slurpfile calls "$omh_work/calls" --slurpfile payload "$omh_work/payload" \
	"$omh_answer" >"$omh_work/reply"
sed -n '1{/^{}$/!p;}' "$omh_work/reply" >&3
