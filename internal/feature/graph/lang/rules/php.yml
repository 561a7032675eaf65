- {is: package, node: namespace_definition, name: name, where: {not: {has: {field: body, kind: compound_statement}}}}
- {is: use, node: namespace_use_clause, value: ., where: {inside: {kind: namespace_use_declaration}}}
- {is: use, node: namespace_use_declaration, value: ., where: {has: {kind: namespace_use_group}}}
- {is: import, node: require_expression|require_once_expression|include_expression|include_once_expression, name: =_, value: .}

- {is: module, node: namespace_definition, name: name, where: {has: {field: body, kind: compound_statement}}}
- {is: interface, node: interface_declaration, name: name}
- {is: type, node: class_declaration|trait_declaration|enum_declaration, name: name}
- {is: function, node: function_definition|method_declaration, name: name, type: "return_type?"}
- {is: base, node: base_clause|class_interface_clause|use_declaration, name: ":name|qualified_name#*", where: {not: {inside: {kind: anonymous_class, stopBy: end}}}}
- {is: field, node: property_element, name: name, type: "^:property_declaration type"}
- {is: field, node: property_promotion_parameter, name: name, type: type}
- {is: field, node: assignment_expression, name: "left name", value: right, where: {has: {field: left, regex: '^\$this->\w+$'}}}

- {is: block, node: anonymous_function|arrow_function}
- {is: param, node: simple_parameter|property_promotion_parameter, name: name, type: "type?"}
- {is: var, node: assignment_expression, name: "left:variable_name", value: right}
- {is: var, node: variable_name, name: ., type: "^:catch_clause type"}
- {is: var, node: foreach_statement, name: ":variable_name#2 or :pair :variable_name#2"}

- {is: call, node: function_call_expression, name: "function:name|qualified_name"}
- {is: call, node: member_call_expression|nullsafe_member_call_expression, name: "name:name", owner: object}
- {is: call, node: scoped_call_expression, name: "name:name", owner: scope}
- {is: call, node: object_creation_expression, name: ":name|qualified_name"}
- {is: entry, node: program, where: {regex: '^#!'}}
