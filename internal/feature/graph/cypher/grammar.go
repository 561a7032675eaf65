package cypher

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The types of this file are the grammar, which participle reads from their tags.

type statement struct {
	Matches  []matchClause `parser:"@@+ 'RETURN'"`
	Distinct bool          `parser:"@'DISTINCT'?"`
	Items    []item        `parser:"@@ (',' @@)*"`
	Order    []sortItem    `parser:"('ORDER' 'BY' @@ (',' @@)*)?"`
	Skip     int           `parser:"('SKIP' @Number)?"`
	Limit    *int          `parser:"('LIMIT' @Number)? ';'?"`
}

type matchClause struct {
	Patterns []pattern    `parser:"'MATCH' @@ (',' @@)*"`
	Where    *disjunction `parser:"('WHERE' @@)?"`
}

type pattern struct {
	First nodePattern `parser:"@@"`
	Hops  []hop       `parser:"@@*"`
}

// A test is a pattern that stands as a condition. It has a hop, which tells it from an expression in brackets.
type test struct {
	First nodePattern `parser:"@@"`
	Hops  []hop       `parser:"@@+"`
}

type nodePattern struct {
	Name       string          `parser:"'(' @Name?"`
	Labels     []string        `parser:"(':' @Name ('|' @Name)*)?"`
	Properties []propertyMatch `parser:"('{' (@@ (',' @@)*)? '}')? ')'"`
}

type propertyMatch struct {
	Name  string  `parser:"@Name ':'"`
	Value literal `parser:"@@"`
}

type hop struct {
	Left  bool        `parser:"@'<'? '-'"`
	Edge  edgePattern `parser:"('[' @@? ']')? '-'"`
	Right bool        `parser:"@'>'?"`
	Node  nodePattern `parser:"@@"`
}

type edgePattern struct {
	Name   string   `parser:"(?! ']') @Name?"`
	Types  []string `parser:"(':' @Name ('|' ':'? @Name)*)?"`
	Varies bool     `parser:"(@'*'"`
	Least  *int     `parser:"@Number?"`
	Range  bool     `parser:"(@'..'"`
	Most   *int     `parser:"@Number?)?)?"`
}

type disjunction struct {
	Terms []conjunction `parser:"@@ ('OR' @@)*"`
}

type conjunction struct {
	Factors []negation `parser:"@@ ('AND' @@)*"`
}

type negation struct {
	Nots  []string   `parser:"@'NOT'*"`
	Inner comparison `parser:"@@"`
}

type comparison struct {
	Left     operand   `parser:"@@"`
	In       bool      `parser:"( @'IN' '['"`
	List     []literal `parser:"  (@@ (',' @@)*)? ']'"`
	Operator string    `parser:"| ( @('=~' | '=' | '<>' | '!=' | '<=' | '>=' | '<' | '>' | 'CONTAINS') | @('STARTS' | 'ENDS') 'WITH' )"`
	Right    *operand  `parser:"  @@ )?"`
}

type operand struct {
	Literal   *literal     `parser:"@@"`
	Test      *test        `parser:"| @@"`
	Bracketed *disjunction `parser:"| '(' @@ ')'"`
	Call      *call        `parser:"| @@"`
	Reference *reference   `parser:"| @@"`
}

type call struct {
	Function string       `parser:"@Name '('"`
	Distinct bool         `parser:"@'DISTINCT'?"`
	Argument *disjunction `parser:"('*' | @@) ')'"`
}

type reference struct {
	Name     string   `parser:"@Name"`
	Property string   `parser:"( '.' @Name"`
	Labels   []string `parser:"| ':' @Name ('|' @Name)* )?"`
}

type literal struct {
	Text   *string `parser:"@Text"`
	Number *int    `parser:"| @('-'? Number)"`
	Truth  string  `parser:"| @('TRUE' | 'FALSE')"`
}

type item struct {
	Tokens []lexer.Token
	Value  disjunction `parser:"@@"`
	Alias  string      `parser:"('AS' @Name)?"`
}

type sortItem struct {
	Tokens    []lexer.Token
	Value     disjunction `parser:"@@"`
	Direction string      `parser:"@('ASC' | 'ASCENDING' | 'DESC' | 'DESCENDING')?"`
}

// parser is built on first use, since the program also starts inside hooks.
var parser = sync.OnceValue(func() *participle.Parser[statement] {
	words := lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `\s+|//[^\n]*`},
		{Name: "Text", Pattern: `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`},
		{Name: "Name", Pattern: `[\pL_][\pL\d_]*`},
		{Name: "Number", Pattern: `\d+`},
		{Name: "Mark", Pattern: `\.\.|=~|<>|!=|<=|>=|[^\s'"]`},
	})
	return participle.MustBuild[statement](
		participle.Lexer(words), participle.CaseInsensitive("Name"), participle.UseLookahead(participle.MaxLookahead))
})
