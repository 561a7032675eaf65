package mirror

import "golang.org/x/text/unicode/norm"

// spelling is a name as git has it. macOS finds a file by either form of its Unicode, and git there composes it.
func spelling(name string) string { return norm.NFC.String(name) }
