# Rendering a component calls it. A tag in lower case is an HTML element.
- {is: call, node: jsx_opening_element|jsx_self_closing_element, name: name, where: {regex: '^<([A-Z]|\w+\.)'}}
