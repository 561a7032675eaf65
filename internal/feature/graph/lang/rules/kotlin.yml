- {is: package, node: package_header, name: ":identifier"}
- {is: use, node: import_header, name: ":import_alias :type_identifier?", value: ":identifier", where: {not: {has: {kind: wildcard_import}}}}
- {is: use, node: import_header, type: "=*", value: ":identifier", where: {has: {kind: wildcard_import}}}

- {is: interface, node: class_declaration, name: ":type_identifier", where: {has: {regex: ^interface$}}}
- {is: type, node: class_declaration|object_declaration, name: ":type_identifier", where: {not: {has: {regex: ^interface$}}}}
- {is: function, node: function_declaration, name: ":simple_identifier", owner: "receiver?", type: ":user_type|nullable_type?"}
- is: base
  node: delegation_specifier
  name: ":user_type or :constructor_invocation|explicit_delegation :user_type"
  where: {not: {inside: {kind: object_literal}}}
- {is: field, node: class_parameter, name: ":simple_identifier", type: ":user_type|nullable_type?"}

- {is: block, node: control_structure_body|lambda_literal|for_statement|catch_block|anonymous_initializer|secondary_constructor|getter|setter}
- {is: param, node: parameter|catch_block, name: ":simple_identifier", type: ":user_type|nullable_type?"}
- {is: param, node: variable_declaration, name: ":simple_identifier", type: ":user_type|nullable_type?", where: {inside: {kind: lambda_parameters}}}
- is: var
  node: property_declaration
  name: ":variable_declaration :simple_identifier"
  type: ":variable_declaration :user_type|nullable_type?"
  value: ":call_expression|navigation_expression|simple_identifier|as_expression|postfix_expression|indexing_expression|string_literal?"
- {is: element, node: for_statement, name: ":variable_declaration :simple_identifier", value: ":simple_identifier|navigation_expression|call_expression?"}

- {is: call, node: call_expression, name: ":simple_identifier|navigation_expression#1"}
- {is: call, node: constructor_invocation, name: ":user_type", where: {inside: {kind: delegation_specifier}}}
