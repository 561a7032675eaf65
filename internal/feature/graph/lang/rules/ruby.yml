- {is: import, node: call, name: =_, value: "arguments :string", where: {regex: '^require(_relative)?\b'}}

- {is: module, node: module, name: name}
- {is: type, node: class, name: name}
- {is: function, node: method|singleton_method, name: name}
- {is: base, node: superclass, name: ":constant|scope_resolution"}
- {is: base, node: call, name: "arguments :constant|scope_resolution#*", where: {regex: '^(include|extend|prepend)\b'}}
- {is: field, node: assignment|operator_assignment, name: "left:instance_variable", value: right}

- {is: block, node: block|do_block|lambda}
- {is: param, node: method_parameters|block_parameters|lambda_parameters, name: ":identifier#*"}
- {is: param, node: optional_parameter|keyword_parameter|splat_parameter|block_parameter, name: name}
- {is: var, node: assignment|operator_assignment, name: "left:identifier|constant|left_assignment_list", value: right}

- {is: call, node: call, name: method, owner: "receiver?"}
# A bare name is a call, unless it turns out to be a variable.
- is: call
  node: identifier
  name: .
  where:
    any:
      - inside: {any: [{kind: body_statement}, {kind: block_body}, {kind: program}, {kind: then}, {kind: else}, {kind: argument_list}, {kind: binary}, {kind: interpolation}, {kind: if_modifier}, {kind: unless_modifier}, {kind: if}, {kind: unless}]}
      - inside: {kind: call, field: receiver}
      - inside: {kind: assignment, field: right}
- {is: entry, node: if|if_modifier, where: {has: {field: condition, regex: __FILE__}}}
