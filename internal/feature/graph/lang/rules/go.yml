- {is: package, node: package_clause, name: ":package_identifier"}
- {is: import, node: import_spec, name: "name?", value: path, where: {not: {has: {kind: dot}}}}
- {is: import, node: import_spec, type: "=*", value: path, where: {has: {kind: dot}}}

- {is: interface, node: type_spec, name: name, where: {has: {field: type, kind: interface_type}}}
- {is: type, node: type_spec|type_alias, name: name, where: {not: {has: {field: type, kind: interface_type}}}}
- {is: function, node: function_declaration, name: name, type: "result?"}
- {is: method, node: method_declaration, name: name, owner: "receiver :parameter_declaration type", type: "result?"}
- is: method
  node: method_elem
  name: name
  type: result?
  where: {inside: {kind: interface_type, inside: {kind: type_spec}}}

- {is: base, node: type_alias, name: type}
- {is: base, node: type_elem, name: ., where: {inside: {kind: interface_type, inside: {kind: type_spec}}}}
- {is: base, node: field_declaration, name: type, where: {not: {has: {kind: field_identifier}}}}
- {is: field, node: field_declaration, name: ., type: type, where: {has: {field: name, kind: field_identifier}}}
# An embedded field takes the name of its type.
- is: field
  node: field_declaration
  name: type:type_identifier or type:qualified_type name
  type: type
  where: {not: {has: {kind: field_identifier}}}

- {is: block, node: func_literal|type_case}
# Most blocks declare nothing, and each match takes time.
- {is: block, node: if_statement|for_statement|expression_switch_statement|expression_case|default_case|communication_case, where: {regex: ':=|var '}}
- {is: param, node: parameter_declaration, name: ., type: type, where: {has: {field: name, kind: identifier}}}
- {is: element, node: range_clause, name: left, owner: =key, value: right}
- {is: param, node: variadic_parameter_declaration, name: name}
- {is: param, node: receive_statement, name: left}
- {is: var, node: type_switch_statement, name: alias}
- is: param
  node: type_case
  name: ^:type_switch_statement alias
  type: type
  where: {not: {regex: '^case [^:]*,'}}
- {is: var, node: var_spec, name: ., type: type}
- {is: var, node: var_spec, name: name, value: value, where: {not: {has: {field: type, pattern: $_}}}}
- {is: var, node: short_var_declaration, name: left, value: right}

- {is: call, node: call_expression, name: function}
# The grammar reads f[T](x) as a conversion.
- {is: call, node: type_conversion_expression, name: "type:generic_type type"}
