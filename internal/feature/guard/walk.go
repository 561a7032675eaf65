// Package guard judges a shell script by the commands that it would run. It is
// a seat belt for an agent that means well: the pod is the boundary, and what
// only running the script would reveal is let through.
package guard

import (
	"errors"
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These bound the work on a script that calls itself or is full of errors.
const (
	maxDepth  = 16
	maxSteps  = 100_000
	maxErrors = 64
)

// A command is one program run, or one statement's redirections.
type command struct {
	words         []string
	reads, writes []string
	dir           string
}

// name is the program, wherever it is installed.
func (c command) name() string {
	if len(c.words) == 0 {
		return ""
	}
	return path.Base(c.words[0])
}

// resolve makes a path absolute. The result holds unknown if either part does.
func resolve(dir, file string) string {
	switch {
	case !known(file):
		return unknown
	case path.IsAbs(file):
		return path.Clean(file)
	case !known(dir):
		return unknown
	}
	return path.Join(dir, file)
}

// A shell is what a script has set so far. A subshell gets a copy.
type shell struct {
	*findings
	dir       string
	vars      map[string]string
	functions map[string]*syntax.Stmt
	// params starts with $0. It is nil where they are not known.
	params []string
	depth  int
}

type findings struct {
	commands []command
	steps    int
}

// commandsOf lists every command that script might run from dir, on any branch.
func commandsOf(script, dir string, vars map[string]string) []command {
	s := &shell{findings: &findings{}, dir: dir, vars: map[string]string{}, functions: map[string]*syntax.Stmt{}}
	maps.Copy(s.vars, vars)
	s.source(script)
	return s.commands
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.vars, sub.functions = maps.Clone(s.vars), maps.Clone(s.functions)
	return &sub
}

func (s *shell) nested(walk func()) {
	if s.depth < maxDepth {
		s.depth++
		walk()
		s.depth--
	}
}

// source walks a script. It goes on after a line that does not parse, since the
// real shell may know a syntax that this parser does not.
func (s *shell) source(script string) {
	for range maxErrors {
		var failure error
		for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
			failure = err
			if err == nil {
				s.statement(stmt, "")
			}
		}
		if failure == nil {
			return
		}
		_, script, _ = strings.Cut(script[min(offsetOf(failure), len(script)):], "\n")
	}
}

func offsetOf(err error) int {
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(parse.Pos.Offset())
	}
	if language, ok := errors.AsType[syntax.LangError](err); ok {
		return int(language.Pos.Offset())
	}
	return 0
}

// statement walks stmt, whose standard input is stdin as far as that is known.
func (s *shell) statement(stmt *syntax.Stmt, stdin string) {
	s.steps++
	if s.steps > maxSteps {
		return
	}
	stdin = s.redirect(stmt.Redirs, stdin)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.inside(cmd)
		if len(cmd.Args) == 0 {
			s.assign(cmd.Assigns)
		}
		s.call(s.fields(cmd.Args), stdin)
	case *syntax.DeclClause:
		s.inside(cmd)
		s.assign(cmd.Args)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			s.subshell().statement(cmd.X, stdin)
			s.subshell().statement(cmd.Y, s.output(cmd.X))
		} else {
			s.inside(cmd)
		}
	case *syntax.Subshell:
		s.subshell().inside(cmd)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.functions[cmd.Name.Value] = cmd.Body
		}
		s.subshell().inside(cmd) // the harness's shell may keep it for a later call
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			delete(s.vars, loop.Name.Value)
		}
		s.inside(cmd)
	default:
		s.inside(cmd)
	}
}

// inside walks the statements within node, those of substitutions included.
func (s *shell) inside(node syntax.Node) {
	syntax.Walk(node, func(child syntax.Node) bool {
		switch child := child.(type) {
		case *syntax.Stmt:
			s.statement(child, "")
			return false
		case *syntax.CmdSubst, *syntax.ProcSubst:
			if child != node {
				s.subshell().inside(child)
				return false
			}
		}
		return true
	})
}

func (s *shell) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		switch {
		case assign.Name == nil, assign.Naked:
		case assign.Append, assign.Index != nil, assign.Array != nil:
			delete(s.vars, assign.Name.Value)
		default:
			s.vars[assign.Name.Value] = s.text(assign.Value)
		}
	}
}

// redirect notes the files that a statement opens, and returns its standard input.
func (s *shell) redirect(redirects []*syntax.Redirect, stdin string) string {
	opened := command{dir: s.dir}
	for _, r := range redirects {
		s.inside(r)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			stdin = s.document(r)
		case syntax.RdrIn:
			opened.reads = append(opened.reads, s.text(r.Word))
		default:
			opened.writes = append(opened.writes, s.text(r.Word))
		}
	}
	if opened.reads != nil || opened.writes != nil {
		s.commands = append(s.commands, opened)
	}
	return stdin
}
