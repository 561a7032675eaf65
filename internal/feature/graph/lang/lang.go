// Package lang describes the languages of the code graph: which files are
// theirs, how their names are scoped, and the rules that find their facts.
package lang

import (
	"path"
	"slices"
)

// A Family is a set of languages whose files can call one another.
type Family string

// The families.
const (
	Go     Family = "go"
	Script Family = "script"
	Python Family = "python"
	Rust   Family = "rust"
	Java   Family = "java"
	C      Family = "c"
	CSharp Family = "csharp"
	Ruby   Family = "ruby"
	PHP    Family = "php"
	Swift  Family = "swift"
	Shell  Family = "shell"
)

// Global reports whether all files declare into one tree of names. Otherwise a
// file, or in Go a folder, is a module that others must import.
func (f Family) Global() bool { return f != Go && f != Script && f != Python && f != Rust }

// ImplicitSelf reports whether a method reaches its type's members by their bare names.
func (f Family) ImplicitSelf() bool { return f.Global() && f != PHP }

// Dynamic reports whether a variable may hold values of unrelated types in turn.
func (f Family) Dynamic() bool { return f == Script || f == Python || f == Ruby || f == PHP }

// A Language is one grammar of ast-grep.
type Language struct {
	Name   string
	Family Family
	// Extensions starts with the one under which ast-grep knows the grammar.
	Extensions []string

	grammar   string
	ruleFiles []string
}

// all is laid out by the linker, so it costs nothing when the program starts.
var all = []Language{
	{"Go", Go, []string{".go"}, "go", []string{"go"}},
	{"TypeScript", Script, []string{".ts", ".mts", ".cts"}, "typescript", []string{"ecmascript", "typescript"}},
	{"TSX", Script, []string{".tsx"}, "tsx", []string{"ecmascript", "typescript", "jsx"}},
	{"JavaScript", Script, []string{".js", ".jsx", ".mjs", ".cjs"}, "javascript", []string{"ecmascript", "javascript", "jsx"}},
	{"Python", Python, []string{".py"}, "python", []string{"python"}},
	{"Rust", Rust, []string{".rs"}, "rust", []string{"rust"}},
	{"Java", Java, []string{".java"}, "java", []string{"java"}},
	{"C", C, []string{".c"}, "c", []string{"c"}},
	// A .h file may be in either language, and the grammar of C++ reads both.
	{"C++", C, []string{".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".hxx"}, "cpp", []string{"c", "cpp"}},
	{"C#", CSharp, []string{".cs"}, "csharp", []string{"csharp"}},
	{"Ruby", Ruby, []string{".rb", ".rake"}, "ruby", []string{"ruby"}},
	{"PHP", PHP, []string{".php"}, "php", []string{"php"}},
	{"Kotlin", Java, []string{".kt", ".kts"}, "kotlin", []string{"kotlin"}},
	{"Swift", Swift, []string{".swift"}, "swift", []string{"swift"}},
	{"shell", Shell, []string{".sh", ".bash"}, "bash", []string{"shell"}},
}

// Of returns the language of a file, or nil if the graph doesn't read it.
func Of(file string) *Language {
	extension := path.Ext(file)
	for i := range all {
		if slices.Contains(all[i].Extensions, extension) {
			return &all[i]
		}
	}
	return nil
}

// Extensions lists the extension of every indexed file, dot included.
func Extensions() []string {
	var extensions []string
	for _, language := range all {
		extensions = append(extensions, language.Extensions...)
	}
	return extensions
}

var unsupported = []struct {
	name       string
	extensions []string
}{
	{"Clojure", []string{".clj", ".cljs"}},
	{"Dart", []string{".dart"}},
	{"Elixir", []string{".ex", ".exs"}},
	{"Erlang", []string{".erl"}},
	{"F#", []string{".fs"}},
	{"Groovy", []string{".groovy"}},
	{"Haskell", []string{".hs"}},
	{"Julia", []string{".jl"}},
	{"Lua", []string{".lua"}},
	{"OCaml", []string{".ml"}},
	{"Objective-C", []string{".m", ".mm"}},
	{"Perl", []string{".pl", ".pm"}},
	{"R", []string{".r", ".R"}},
	{"SQL", []string{".sql"}},
	{"Scala", []string{".scala"}},
	{"Svelte", []string{".svelte"}},
	{"Vue", []string{".vue"}},
	{"Zig", []string{".zig"}},
	{"assembly", []string{".s", ".S", ".asm"}},
	{"zsh", []string{".zsh"}},
}

// Unsupported names the language of a source file that has no rules, or returns "".
func Unsupported(file string) string {
	extension := path.Ext(file)
	for _, language := range unsupported {
		if slices.Contains(language.extensions, extension) {
			return language.name
		}
	}
	return ""
}
