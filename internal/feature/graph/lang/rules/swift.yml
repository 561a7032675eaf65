# An extension is a class_declaration whose name is a user_type. It defines nothing, and owns what it holds.
- {is: interface, node: protocol_declaration, name: name}
- {is: type, node: class_declaration, name: "name:type_identifier", owner: "^:class_body ^:class_declaration name:user_type?"}
- is: function
  node: function_declaration|protocol_function_declaration
  name: ":simple_identifier"
  owner: "^:class_body ^:class_declaration name:user_type?"
  type: ":user_type|optional_type|array_type|opaque_type|existential_type?"
- {is: method, node: init_declaration, name: =init, owner: "^:class_body ^:class_declaration name:user_type?"}
- is: function
  node: property_declaration
  name: ":pattern :simple_identifier"
  owner: "^:class_body ^:class_declaration name:user_type?"
  where: {has: {kind: computed_property}}
- {is: base, node: inheritance_specifier, name: ":user_type", owner: "^:class_declaration name:user_type?"}

- {is: block, node: lambda_literal|for_statement|if_statement|while_statement|do_statement|switch_entry|subscript_declaration}
- is: param
  node: parameter|lambda_parameter
  name: ":simple_identifier#2 or :simple_identifier"
  type: ":user_type|optional_type|array_type|dictionary_type|opaque_type|existential_type?"
- is: var
  node: property_declaration
  name: ":pattern :simple_identifier"
  type: ":type_annotation?"
  value: "value?"
  where: {not: {has: {kind: computed_property}}}
- {is: element, node: for_statement, name: "item :simple_identifier", value: collection}

- {is: call, node: call_expression, name: ":simple_identifier|navigation_expression#1", where: {not: {has: {kind: call_suffix, regex: '^\['}}}}
- {is: call, node: constructor_expression, name: ":user_type"}
- {is: entry, node: attribute, where: {regex: '^@(main|UIApplicationMain|NSApplicationMain)$'}}
