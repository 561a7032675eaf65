# C, and what C++ shares with it.
- {is: import, node: preproc_include, name: =_, value: path}

- is: type
  node: struct_specifier|union_specifier|enum_specifier
  name: name
  where: {has: {field: body, pattern: $_}, not: {inside: {kind: type_definition}}}
- {is: type, node: type_definition, name: "declarator:type_identifier"}
- is: function
  node: function_definition
  name: declarator:function_declarator declarator or declarator >>:function_declarator declarator
  type: type?
- {is: macro, node: preproc_function_def, name: name}
- is: field
  node: field_declaration
  name: declarator:field_identifier or declarator >>:field_identifier
  type: type
  where: {not: {has: {kind: function_declarator, stopBy: end, has: {kind: field_identifier}}}}

- {is: block, node: compound_statement}
- {is: param, node: parameter_declaration, name: "declarator:identifier or declarator >>:identifier", type: type}
- is: var
  node: declaration
  name: declarator:identifier or declarator >>:identifier
  type: type
  value: declarator:init_declarator value?
  where: {not: {has: {kind: function_declarator, stopBy: end}}}

- {is: call, node: call_expression, name: function}
