package guard

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for what only running the script would tell. It
// parses as a letter, so a script that holds it can be walked in turn.
const unknown = "…"

// maxValue keeps a variable that doubles itself from filling the memory.
const maxValue = 1 << 16

func known(word string) bool { return !strings.Contains(word, unknown) }

// A piece is a part of a word, with its quotes removed.
type piece struct {
	text             string
	expanded, quoted bool
}

// fields expands words into a command's arguments.
func (s *shell) fields(words []*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		list, isList := strings.CutPrefix(word.Lit(), "{")
		list, closed := strings.CutSuffix(list, "}")
		pieces := s.pieces(word.Parts, false)
		switch {
		case isList && closed && strings.Contains(list, ","):
			fields = append(fields, strings.Split(list, ",")...)
		case s.params != nil && isAllParams(word.Parts):
			fields = append(fields, s.params[1:]...)
		case len(pieces) == 1 && pieces[0].expanded && !pieces[0].quoted:
			fields = append(fields, strings.Fields(pieces[0].text)...)
		default:
			fields = append(fields, s.text(word))
		}
	}
	return fields
}

func isAllParams(parts []syntax.WordPart) bool {
	if len(parts) != 1 {
		return false
	}
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
		return isAllParams(quoted.Parts)
	}
	param, ok := parts[0].(*syntax.ParamExp)
	return ok && param.Param != nil && param.Param.Value == "@" && param.Slice == nil
}

// text expands a word into one string.
func (s *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text := join(s.pieces(word.Parts, false))
	if first, ok := word.Parts[0].(*syntax.Lit); ok && (text == "~" || strings.HasPrefix(first.Value, "~/")) {
		return s.variable("HOME") + text[1:]
	}
	return text
}

// join leaves an expansion unknown where it would make up only part of a name.
// So every name that is judged is spelt in the script, which the prefilters rely on.
func join(pieces []piece) string {
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.text == "" && !p.expanded })
	var text strings.Builder
	for i, p := range pieces {
		apart := func(j int, edge func(string) byte, separators string) bool {
			return j < 0 || j == len(pieces) ||
				!pieces[j].expanded && strings.IndexByte(separators, edge(pieces[j].text)) >= 0
		}
		first, last := func(t string) byte { return t[0] }, func(t string) byte { return t[len(t)-1] }
		if p.expanded && (len(p.text) > maxValue || !apart(i-1, last, " \t\n;=") || !apart(i+1, first, " \t\n;/")) {
			p.text = unknown
		}
		text.WriteString(p.text)
	}
	return text.String()
}

func (s *shell) pieces(parts []syntax.WordPart, quoted bool) []piece {
	var pieces []piece
	for _, part := range parts {
		p := piece{text: unknown, quoted: quoted}
		switch part := part.(type) {
		case *syntax.Lit:
			p.text = unescape(part.Value, quoted)
		case *syntax.SglQuoted:
			p.text = part.Value
			if part.Dollar {
				p.text, _ = expand.Literal(nil,
					&syntax.Word{Parts: []syntax.WordPart{part}}) // a quoted string can't fail
			}
		case *syntax.DblQuoted:
			pieces = append(pieces, s.pieces(part.Parts, true)...)
			continue
		case *syntax.ParamExp:
			p.text, p.expanded = s.parameter(part), true
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 {
				p.text, p.expanded = strings.TrimRight(s.output(part.Stmts[0]), "\n"), true
			}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

func unescape(text string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (s *shell) parameter(p *syntax.ParamExp) string {
	// These leave a variable that has a value as it is.
	keeping := []syntax.ParExpOperator{
		syntax.DefaultUnset,
		syntax.DefaultUnsetOrNull,
		syntax.ErrorUnset,
		syntax.ErrorUnsetOrNull,
	}
	altered := p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil ||
		p.Exp != nil && !slices.Contains(keeping, p.Exp.Op)
	if p.Param == nil || altered {
		return unknown
	}
	return s.variable(p.Param.Value)
}

func (s *shell) variable(name string) string {
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(s.params) {
		return s.params[n]
	}
	value, set := s.vars[name]
	switch {
	case name == "PWD":
		return s.dir
	case (name == "@" || name == "*") && s.params != nil:
		return strings.Join(s.params[1:], " ")
	case !set:
		return unknown
	}
	return value
}

// document returns the text of a here-document or a here-string.
func (s *shell) document(r *syntax.Redirect) string {
	switch {
	case r.Op == syntax.WordHdoc:
		return s.text(r.Word)
	case r.Hdoc == nil:
		return ""
	case r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`): // a quoted delimiter turns expansion off
		return r.Hdoc.Lit()
	}
	return join(s.pieces(r.Hdoc.Parts, true))
}

// output is what stmt prints, for the few commands whose words tell.
func (s *shell) output(stmt *syntax.Stmt) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	s.steps++
	if !ok || s.steps > maxSteps {
		return unknown
	}
	c := command{words: s.fields(call.Args)}
	if len(c.words) == 0 {
		return unknown
	}
	args := wrapper{}.operands(c.words[1:])
	switch name := c.name(); {
	case name == "echo", name == "which", name == "command" && slices.Contains(c.words, "-v"):
		return strings.Join(args, " ")
	case name == "printf":
		return strings.ReplaceAll(strings.Join(args, "\n"), `\n`, "\n")
	case name == "cat" && len(args) == 0 && len(stmt.Redirs) == 1:
		return s.document(stmt.Redirs[0])
	case name == "pwd":
		return s.dir
	case name == "git" && slices.Contains(args, "--show-toplevel") && within(s.dir, worktree):
		return worktree
	}
	return unknown
}
