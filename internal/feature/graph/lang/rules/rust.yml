- {is: use, node: use_declaration, value: argument}

- {is: module, node: mod_item, name: name, where: {has: {kind: declaration_list}}}
- {is: interface, node: trait_item, name: name}
- {is: type, node: struct_item|enum_item|union_item|type_item, name: name}
- is: function
  node: function_item|function_signature_item
  name: name
  owner: ^:declaration_list ^:impl_item type?
  type: return_type?
- {is: base, node: impl_item, name: trait, owner: type}
- {is: base, node: type_item, name: type}
- {is: field, node: field_declaration, name: name, type: type}

- {is: block, node: block|closure_expression|for_expression|match_arm}
- {is: param, node: parameter, name: "pattern:identifier", type: type}
- {is: param, node: closure_parameters, name: ":identifier#*"}
- {is: param, node: tuple_struct_pattern, name: ":identifier#2"}
- {is: var, node: tuple_pattern, name: ":identifier#*"}
- {is: var, node: let_declaration, name: "pattern:identifier", type: "type?", value: "value?"}
- {is: var, node: static_item|const_item, name: name, type: type}
- {is: element, node: for_expression, name: "pattern:identifier", value: value}

- {is: call, node: call_expression, name: function}
# A macro's arguments are only tokens, among which a name before parentheses is a call.
- is: call
  node: identifier
  name: .
  where: {precedes: {kind: token_tree, regex: '^\('}, not: {follows: {regex: '^(\.|::|fn)$'}}}
- is: call
  node: identifier
  name: .
  owner: =?
  where: {precedes: {kind: token_tree, regex: '^\('}, follows: {regex: '^(\.|::)$'}}
