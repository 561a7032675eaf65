- {is: package, node: file_scoped_namespace_declaration, name: name}
- {is: use, node: using_directive, type: "=*", value: ":qualified_name|identifier", where: {not: {regex: "="}}}
- {is: use, node: using_directive, name: name, value: ":qualified_name"}

- {is: module, node: namespace_declaration, name: name}
- {is: interface, node: interface_declaration, name: name}
- {is: type, node: class_declaration|struct_declaration|record_declaration|enum_declaration, name: name}
- {is: method, node: method_declaration, name: name, type: returns}
- {is: method, node: constructor_declaration, name: name}
- {is: function, node: local_function_statement, name: name, type: type}
- {is: base, node: base_list, name: ":identifier|qualified_name|generic_name#*"}
- {is: field, node: property_declaration, name: name, type: type}

- {is: block, node: block|lambda_expression|foreach_statement}
- {is: param, node: parameter, name: name, type: "type?"}
- {is: param, node: implicit_parameter, name: .}
- is: var
  node: variable_declarator
  name: name
  type: ^:variable_declaration type
  value: ":object_creation_expression|invocation_expression|await_expression|member_access_expression?"
- {is: element, node: foreach_statement, name: "left:identifier", type: type, value: right}

- {is: call, node: invocation_expression, name: function}
- {is: call, node: object_creation_expression, name: type}
- {is: entry, node: global_statement, where: {not: {follows: {kind: global_statement}}}}
