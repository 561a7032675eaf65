package settings

import (
	"reflect"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/notice"
)

func TestEveryExampleIsValid(t *testing.T) {
	for _, d := range Definitions() {
		file, err := Parse(d.fill(nil).String()+" = "+d.Example, "f", Personal)
		if err != nil || len(file.Assignments) != 1 {
			t.Errorf("%s = %s: %v", d.Key, d.Example, err)
		}
	}
}

func TestTyped(t *testing.T) {
	for _, c := range []struct {
		key   string
		words []string
		want  string
	}{
		{"setup", []string{"[ -f x ] || make"}, `"[ -f x ] || make"`},
		{"network", []string{"None"}, `"none"`},
		{"cpus", []string{"2"}, "2"},
		{"pids_limit", []string{"1_000"}, "1000"},
		{"pids_limit", []string{"1.5"}, ""},
		{"pids_limit", []string{"1\nsetup = 'x'"}, ""},
		{"omh.guard", []string{"off"}, "false"},
		{"packages", []string{"a", "b"}, `["a", "b"]`},
		{"packages", []string{`["a", 'b']`}, `["a", "b"]`},
		{"packages", []string{"[]"}, "[]"},
		{"packages", []string{"[a"}, ""},
		{"setup", []string{"npm", "ci"}, ""},
	} {
		key := Key(strings.Split(c.key, "."))
		d, _ := Define(key)
		if got, err := d.Typed(key, c.words); got.String() != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s %q: got %s, %v", c.key, c.words, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", "cpus = 2\n[use]\nskills = 'one'", "use = {rules = ['a', 1]}", "[mcp.a.env]\nK = 'v'\n[mcp.b]\nurl = 'x'",
		"[[use]]\n", "version = 9\nnetwerk = 1", "harness.''.args = []",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text, "f", Committed)
		for _, fault := range notice.Faults(err) {
			if !strings.HasPrefix(fault.Error(), "f:") || notice.HintOf(fault) == "" {
				t.Errorf("%v lacks its place or its hint", fault)
			}
		}
		for _, row := range Resolve([]*File{file}, func(Assignment) bool { return false }).Rows() {
			if row.DecidedBy.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%s is past the end", row.DecidedBy)
			}
		}
	})
}

// Whatever is accepted on the command line is read back as the same value.
func FuzzSet(f *testing.F) {
	f.Add("# mine\r\n[use]\r\nrules = []\r\n", "use.rules", `["a", "b"]`)
	f.Add("setup = 'x' # why", "setup", "a \"b\"\n\\")
	f.Add("harness = {claude = {args = []}}", "harness.claude.env.A", "1")
	f.Add("", "cpus", "1.5")
	f.Fuzz(func(t *testing.T, text, name, word string) {
		key, _ := tomledit.ParseKey(name)
		d, known := Define(key)
		doc, err := tomledit.Parse([]byte(text), "f")
		if _, faults := Parse(text, "f", Personal); !known || err != nil || faults != nil {
			return
		}
		value, err := d.Typed(key, []string{word})
		if err != nil || doc.Set(key, value.Native()) != nil {
			return
		}
		file, err := Parse(string(doc.Bytes()), "f", Personal)
		got, _ := Resolve([]*File{file}, nil).Lookup(key...)
		if err != nil || !reflect.DeepEqual(got.Value.Native(), value.Native()) {
			t.Fatalf("set %s, and read %s from %q: %v", value, got.Value, doc.Bytes(), err)
		}
	})
}
