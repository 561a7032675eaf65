- {is: package, node: package_declaration, name: ":scoped_identifier|identifier"}
- {is: use, node: import_declaration, value: ":scoped_identifier", where: {not: {has: {kind: asterisk}}}}
- {is: use, node: import_declaration, type: "=*", value: ":scoped_identifier|identifier", where: {has: {kind: asterisk}}}

- {is: interface, node: interface_declaration, name: name}
- {is: type, node: class_declaration|enum_declaration|record_declaration, name: name}
- {is: method, node: method_declaration, name: name, type: type}
- {is: method, node: constructor_declaration, name: name}
- {is: base, node: superclass, name: ":type_identifier|generic_type|scoped_type_identifier"}
- {is: base, node: super_interfaces|extends_interfaces, name: ":type_list"}
- {is: field, node: variable_declarator, name: name, type: "^:field_declaration type"}

- {is: block, node: block|lambda_expression|for_statement|enhanced_for_statement}
- {is: param, node: formal_parameter|resource, name: name, type: type}
- {is: param, node: lambda_expression, name: "parameters:identifier"}
- {is: param, node: inferred_parameters, name: ":identifier#*"}
- {is: param, node: catch_formal_parameter, name: name, type: ":catch_type"}
- {is: var, node: variable_declarator, name: name, type: "^:local_variable_declaration type", value: "value?"}
- {is: element, node: enhanced_for_statement, name: name, type: type, value: value}

- {is: call, node: method_invocation, name: name, owner: "object?"}
- {is: call, node: object_creation_expression, name: type}
