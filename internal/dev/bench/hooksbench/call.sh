# Usage: bash call.sh ROUNDS COMMAND
# Fires the hooks around one shell call as Claude Code does, though one after
# another, and prints the microseconds that each round took.
set -eu
rounds=$1 command=$2
scratch=$(mktemp -d)

for event in PreToolUse PostToolUse; do
	jq -r --arg event "$event" '.hooks[$event][] | select(.matcher as $m | $m == null or ("Bash" | test($m))) | .hooks[].command' \
		/etc/claude-code/managed-settings.json | sed "s|^|$event |" >>"$scratch/handlers"
	jq -nc --arg event "$event" --arg command "$command" '{
		session_id: "5d2e77aa-36b5-456a-a928-4f7f1b959112",
		transcript_path: "/home/agent/.claude/projects/-work/5d2e77aa-36b5-456a-a928-4f7f1b959112.jsonl",
		cwd: "/work", permission_mode: "bypassPermissions", hook_event_name: $event, tool_name: "Bash",
		tool_input: {command: $command, description: "Look at the project"}, tool_use_id: "toolu_01"
	} + if $event == "PostToolUse" then {tool_response: {stdout: ("a line of ordinary output\n" * 30), stderr: "", interrupted: false}} else {} end' >"$scratch/$event"
done
mapfile -t handlers <"$scratch/handlers"

rm -f "$OMH_HANDOFF_DIR/journal"
for ((round = 0; round < rounds; round++)); do
	start=${EPOCHREALTIME/./}
	for handler in "${handlers[@]}"; do
		sh -c "${handler#* }" <"$scratch/${handler%% *}" >/dev/null
	done
	echo $((${EPOCHREALTIME/./} - start))
done

# Hooks that gave up early would look quick.
[ "$(grep -zcFx -e "$command" "$OMH_HANDOFF_DIR/journal")" = "$rounds" ]
