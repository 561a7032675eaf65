# Prints each rule for a file that the tool touched, unless this conversation has had it.
{
	printf '%s\n' "$OMH_TOOL_FILE"
	printf '%s\n' "$OMH_TOOL_COMMAND" | tr -s " \t;|&<>()=\"'" '[\n*]'
} | while IFS= read -r file; do
	file=${file#"$PWD"/}
	[ ! -f "$file" ] || printf '%s\n' "${file#./}"
done | jq -Rrn --slurpfile rules "$rules/index.json" '
	[inputs | select(startswith("/") or startswith("../") | not)] as $files
	| $rules[0][] | . as $rule
	| select(any($files[]; test($rule.match) and (test($rule.except) | not)))
	| .file' | while IFS= read -r rule; do
	mkdir -p "$given" && mkdir "$given/$rule" && cat "$rules/$rule" && echo
done
