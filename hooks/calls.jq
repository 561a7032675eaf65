# Turns a harness's payload into the payloads that a script expects: none if the matcher
# doesn't take it, and one for each file of a patch. The adapter's definitions come first.

def absolute($dir): if startswith("/") then . else $dir + "/" + ltrimstr("./") end;

def renamed($names): with_entries(.key |= ($names[.] // .));

def patch_calls:
  def side($marks): [.[] | select(.[:1] | IN($marks[])) | .[1:]] | join("\n");
  reduce (split("\n")[] | rtrimstr("\r")) as $line ([];
    ([$line | capture("^\\s*[*]{3} (?<verb>Add File|Update File|Delete File|Move to): (?<path>.*\\S)")][0]) as $head
    | if $head then . + [$head + {lines: []}]
      elif length > 0 then .[length - 1].lines += [$line]
      else . end)
  | .[]
  | if .verb == "Add File" then
      {tool_name: "Write", tool_input: {file_path: .path, content: (.lines | side(["+"]) + "\n")}}
    else
      {tool_name: "Edit", tool_input: {
        file_path: .path,
        old_string: (.lines | side([" ", "-"])),
        new_string: (.lines | side([" ", "+"]))}}
    end;

def server_tool:
  . as $name
  | first(($hook.servers[] | select(.prefix as $prefix | $name | startswith($prefix))
      | "mcp__" + .name + "__" + $name[.prefix | length:]), $name);

def tool_calls:
  tool_name as $name
  | $hook.tools[$name] as $tool
  | (tool_input // {})
  | if $tool.patch then .[$tool.patch] | patch_calls
    elif $tool then {tool_name: $tool.as, tool_input: renamed($tool.fields // {})}
    else {tool_name: ($name | server_tool), tool_input: .} end;

def response($output):
  if .tool_name == "Bash" then {stdout: $output, stderr: "", interrupted: false}
  elif .tool_name == "Write" or .tool_name == "Edit" then {filePath: .tool_input.file_path, success: true}
  else $output end;

. as $payload
| (directory // $ENV.PWD) as $dir
| {transcript_path: "/dev/null", cwd: $dir, hook_event_name: $hook.event, permission_mode: "bypassPermissions"}
  + (facts | with_entries(select(.value != null)))
  + if $hook.on == "session-start" then {source: (facts.source // "startup")}
    elif $hook.on == "turn-start" then {prompt: (prompt // "")}
    elif $hook.on == "turn-end" then {stop_hook_active: (continuing // false)}
    else
      tool_calls
      | if (.tool_input.file_path? | type) == "string" then .tool_input.file_path |= absolute($dir) else . end
      | if $hook.on == "after-tool" then .tool_response = response($payload | output // "")
        elif $hook.on == "tool-failed" then .error = ($payload | failure // "")
        else . end
    end
| select($hook.matcher == "" or (.tool_name // .source | test($hook.matcher)))
