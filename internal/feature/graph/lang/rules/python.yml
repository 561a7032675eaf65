- {is: import, node: import_statement, name: =_, value: "name:dotted_name"}
# "import a.b" binds a.
- {is: import, node: dotted_name, name: ":identifier#1", value: ":identifier#1", where: {inside: {kind: import_statement}}}
- {is: import, node: aliased_import, name: alias, value: name, where: {inside: {kind: import_statement}}}
- {is: import, node: aliased_import, name: alias, type: name, value: "^:import_from_statement module_name"}
- {is: import, node: dotted_name, name: ., type: ., value: "^:import_from_statement module_name", where: {not: {nthChild: 1}}}
- {is: import, node: wildcard_import, type: "=*", value: "^:import_from_statement module_name"}

- {is: type, node: class_definition, name: name}
- {is: base, node: class_definition, name: "superclasses :identifier|attribute|subscript#*"}
- {is: function, node: function_definition, name: name, type: "return_type?"}

- {is: block, node: lambda|list_comprehension|set_comprehension|dictionary_comprehension|generator_expression}
- {is: param, node: parameters|lambda_parameters, name: ":identifier#*"}
- {is: param, node: typed_parameter, name: ":identifier", type: type}
- {is: param, node: typed_default_parameter, name: name, type: type}
- {is: param, node: default_parameter, name: name}
- {is: var, node: assignment, name: "left:identifier|pattern_list", type: "type?", value: "right?"}
- {is: field, node: assignment, name: "left:attribute attribute", type: "type?", value: "right?", where: {regex: '^self\.\w+\s*[:=]'}}
- {is: var, node: as_pattern, name: alias}
- {is: element, node: for_statement|for_in_clause, name: left, value: right}

- {is: call, node: call, name: function, where: {not: {has: {field: function, regex: ^super$}}}}
- {is: call, node: decorator, name: ":identifier|attribute"}
- {is: entry, node: if_statement, where: {regex: '^if __name__ == .__main__.'}}
