- {is: import, node: command, name: =_, value: ":word|string|raw_string|concatenation#2", where: {has: {field: name, regex: '^(source|\.)$'}}}

- {is: function, node: function_definition, name: name}

- {is: call, node: command_name, name: ":word"}
- {is: call, node: command, name: ":word|string|raw_string#2", where: {has: {field: name, regex: ^trap$}}}
- {is: entry, node: program, where: {regex: '^#!'}}
