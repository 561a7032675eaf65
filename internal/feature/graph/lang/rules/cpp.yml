- {is: use, node: using_declaration, value: ":qualified_identifier", where: {not: {regex: '^using\s+namespace'}}}
- {is: use, node: using_declaration, type: "=*", value: ":identifier|qualified_identifier", where: {regex: '^using\s+namespace'}}

- {is: module, node: namespace_definition, name: name}
- {is: type, node: class_specifier, name: name, where: {has: {field: body, pattern: $_}}}
- {is: base, node: base_class_clause, name: ":type_identifier|qualified_identifier|template_type"}
- {is: base, node: base_class_clause, name: ":type_identifier|qualified_identifier|template_type#*"}
# A pure virtual method has no definition to stand for it.
- is: method
  node: field_declaration
  name: declarator:function_declarator declarator
  type: type
  where: {regex: '=\s*0\s*;$'}

- {is: block, node: lambda_expression|for_range_loop}
- {is: element, node: for_range_loop, name: "declarator:identifier or declarator >>:identifier", type: type, value: right}
- {is: call, node: new_expression, name: type}
