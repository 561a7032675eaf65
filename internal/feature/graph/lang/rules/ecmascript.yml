# What JavaScript, TypeScript and TSX share.
- {is: import, node: import_specifier, name: alias or name, type: name, value: "^^:import_statement source"}
- {is: import, node: import_clause, name: ":identifier", type: =default, value: "^:import_statement source"}
- {is: import, node: namespace_import, name: ":identifier", value: "^^:import_statement source"}
- {is: import, node: import_statement, name: =_, value: source, where: {not: {has: {kind: import_clause}}}}
- {is: import, node: export_specifier, name: alias or name, type: name, value: "^:export_clause ^:export_statement source"}
- {is: import, node: namespace_export, name: ":identifier", value: "^:export_statement source"}
- {is: import, node: export_statement, type: "=*", value: source, where: {regex: '^export\s*\*\s*from'}}
- is: import
  node: variable_declarator
  name: name:identifier
  value: value:call_expression arguments :string
  where: {has: {field: value, regex: '^require\('}}
- is: import
  node: shorthand_property_identifier_pattern
  name: .
  type: .
  value: ^:object_pattern ^:variable_declarator value:call_expression arguments :string
  where: {inside: {kind: object_pattern, inside: {has: {field: value, regex: '^require\('}}}}
- {is: var, node: export_statement, name: =default, value: "value:identifier or declaration name", where: {regex: '^export\s+default'}}
- {is: var, node: assignment_expression, name: =default, value: "right:identifier", where: {regex: '^module\.exports\s*='}}
- {is: var, node: export_specifier, name: alias, value: name, where: {not: {inside: {inside: {has: {field: source, kind: string}}}}}}

- {is: type, node: class_declaration, name: name}
- is: function
  node: variable_declarator
  name: name:identifier
  where: {has: {field: value, any: [{kind: arrow_function}, {kind: function_expression}]}}
- is: function
  node: assignment_expression
  name: left property
  where: {regex: '^(module\.)?exports\.', has: {field: right, any: [{kind: arrow_function}, {kind: function_expression}]}}
# An object of methods is a namespace for them.
- {is: module, node: variable_declarator, name: "name:identifier", where: {has: {field: value, kind: object, has: {kind: method_definition}}}}

- {is: block, node: statement_block|arrow_function|function_expression|for_statement|for_in_statement}
- {is: field, node: assignment_expression, name: left property, value: right, where: {regex: '^this\.[#\w]+\s*='}}
- {is: element, node: for_in_statement, name: "left:identifier", value: right}
- {is: param, node: arrow_function|catch_clause, name: "parameter:identifier"}
- is: var
  node: shorthand_property_identifier_pattern
  name: .
  where: {not: {inside: {kind: object_pattern, inside: {has: {field: value, regex: '^require\('}}}}}
- {is: var, node: array_pattern, name: ":identifier#*"}

- {is: call, node: call_expression, name: function}
- {is: call, node: new_expression, name: constructor}
- {is: entry, node: hash_bang_line}
- {is: entry, node: if_statement, where: {regex: '^if \((require\.main ===? module|import\.meta\.main)'}}
