# Turns what a script said, for each of $calls, into one reply of the harness's.
# It prints that reply, and on a second line the advice that has to wait until the tool has run.

def text: (strings | sub("\\s+$"; "") | select(. != "")) // null;

def can_refuse: $hook.on == "before-tool" or $hook.on == "turn-start";

# A block refuses what has yet to happen, and is otherwise something to tell the agent.
def block($why):
  ($why | text // "The hook \($hook.name) objected, and gave no reason.") as $why
  | if can_refuse then {refuse: $why} elif $hook.on == "session-start" then {tell: $why} else {inject: $why} end;

def permission:
  (.permissionDecisionReason | text) as $why
  | if $hook.on != "before-tool" then empty
    elif .permissionDecision == "deny" then block($why)
    elif .permissionDecision == "ask" then
      block("The hook \($hook.name) wants the user to approve this, so ask them to do it. \($why // "")")
    else empty end;

def change($call):
  (.updatedInput | objects | select($hook.on == "before-tool" and . != $call.tool_input)) as $input
  | ($hook.tools[$payload[0] | tool_name] // {}) as $tool
  | if $tool.patch or ($hook.replies | index("update") | not) then
      {refuse: "The hook \($hook.name) wants this call to be made with other input: \($input | tojson)"}
    else
      ($tool.fields // {} | with_entries({key: .value, value: .key})) as $names
      | {update: ($input | with_entries(.key |= ($names[.] // .)))}
    end;

def new_output:
  (.updatedToolOutput // .updatedMCPToolOutput // empty | select($hook.on == "after-tool"))
  | if $hook.replies | index("replace") then {replace: (strings // .stdout? // tojson)}
    else {tell: "The hook \($hook.name) can't replace a tool's output in this harness."} end;

def spoken($call):
  (select(.continue == false) | {stop: (.stopReason | text // "The hook \($hook.name) stopped the agent.")}),
  (select(.decision == "block") | block(.reason)),
  {tell: (.systemMessage | text)},
  (.hookSpecificOutput | objects | permission, change($call), new_output, {inject: (.additionalContext | text)});

def answers($call; $status; $out; $err):
  ([$out | try fromjson catch null | objects][0]) as $json
  | if $status == "2" then block($err)
    elif $json then $json | spoken($call)
    elif $status != "0" then {tell: ("The hook \($hook.name) failed with status \($status). \($err[-500:])" | text)}
    elif $hook.on == "session-start" or $hook.on == "turn-start" then {inject: ($out | text)}
    else empty end;

def joined(field): [.[] | field | strings] | reduce .[] as $one ([]; . - [$one] + [$one]) | join("\n") | text;

# Where the harness can't be stopped, the nearest thing is to refuse, or to tell the agent.
def settle_stop:
  if .stop == null then .
  elif $hook.on == "turn-end" then {tell: .stop}
  elif can_refuse then .refuse //= .stop
  elif $hook.replies | index("stop") then .
  else .inject = "Stop now, and say why: \(.stop)" | .tell //= .stop end;

[range($calls | length) as $i | $ARGS.named as $said
  | answers($calls[$i]; $said["status\($i + 1)"]; $said["out\($i + 1)"]; $said["err\($i + 1)"])]
| {refuse: joined(.refuse), inject: joined(.inject), tell: joined(.tell), stop: joined(.stop),
   replace: joined(.replace), update: ([.[].update | objects][0])}
| settle_stop
| if .refuse then del(.inject, .update) else . end
| (reduce (
    (.refuse | strings | refuse(.)), (.inject | strings | inject(.)), (.update | objects | update(.)),
    (.replace | strings | replace(.)), (.stop | strings | stop(.)), (.tell | strings | tell(.))
  ) as $part ({}; . * $part) | tojson),
  (select($hook.holds) | .inject | strings)
