package settings

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// FormatVersion is the newest value of a file's optional version key.
const FormatVersion = 1

// A File is one layer's valid assignments.
type File struct {
	Layer Layer
	Label string
	// Believed is false for what a clone hands over.
	Believed    bool
	Assignments []Assignment
	Notices     []notice.Notice
	// Workflows are only ever the personal file's.
	Workflows []*Workflow
}

// Parse reads one layer. The file that it returns holds whatever was valid, and
// the error every fault.
func Parse(text, label string, layer Layer) (*File, error) {
	file := &File{Layer: layer, Label: label, Believed: layer != Committed}
	if err := checkSyntax(text, label); err != nil {
		return file, err
	}
	r := reader{file: file, text: text, line: 1}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var table Key
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			table = r.key(nil, node)
			if table[0] == workflowsTable {
				r.workflowHeader(table, node.Kind == unstable.ArrayTable)
			}
		case unstable.KeyValue:
			r.assign(table, node)
		default:
		}
	}
	r.finishWorkflows()
	return file, errors.Join(r.faults...)
}

// checkSyntax decodes the whole document, because the streaming parser doesn't see a repeated key.
func checkSyntax(text, label string) error {
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return err
	}
	var document any
	err := toml.Unmarshal([]byte(text), &document)
	if err == nil {
		return nil
	}
	fault := textfile.TOMLError(err, label)
	return fault.Hinting("%s",
		textfile.SyntaxHint(text, fault.Line, `write each setting once, with strings in quotes: skills = ["review"]`))
}

type reader struct {
	file         *File
	text         string
	offset, line int
	faults       []error
}

// key extends table by the node's key, and moves the line count on to it.
func (r *reader) key(table Key, node *unstable.Node) Key {
	key := slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key = append(key, string(part.Data))
		if offset := int(part.Raw.Offset); offset > r.offset {
			r.line += strings.Count(r.text[r.offset:offset], "\n")
			r.offset = offset
		}
	}
	return key
}

func (r *reader) assign(table Key, node *unstable.Node) {
	key := r.key(table, node)
	if len(key) > textfile.MaxDepth {
		r.fault(notice.Errorf("nested past the limit of %d levels", textfile.MaxDepth).Hinting("flatten it"))
		return
	}
	definition, known := Define(key)
	value := node.Value()
	switch {
	case key[0] == workflowsTable:
		r.assignInWorkflow(key, value)
	case known:
		r.accept(definition, key, valueOf(value))
	case value.Kind == unstable.InlineTable:
		r.assignFields(key, value)
	default:
		r.unknown(key, valueOf(value))
	}
}

func (r *reader) assignFields(key Key, table *unstable.Node) {
	for fields := table.Children(); fields.Next(); {
		if field := fields.Node(); field.Kind == unstable.KeyValue {
			r.assign(key, field)
		}
	}
}

func (r *reader) accept(definition Definition, key Key, value Value) {
	if len(value.Words) > textfile.MaxEntries {
		r.fault(notice.Errorf("%s lists more than the limit of 10,000 entries", key).Hinting("shorten it"))
		return
	}
	value, err := definition.Accept(key, value)
	if err != nil {
		r.fault(err)
		return
	}
	r.file.Assignments = append(r.file.Assignments, Assignment{key, value, Origin{r.file.Layer, r.file.Label, r.line}})
}

func (r *reader) unknown(key Key, value Value) {
	for _, d := range Definitions() {
		filled := d.fill(key)
		switch {
		case filled.Under(key...):
			r.fault(notice.Errorf("%s takes a table", key).Hinting("for example: %s = %s", filled, d.Example))
			return
		case key.Under(filled...):
			r.accept(d, filled, Value{})
			return
		}
	}
	switch {
	case key.String() == "version":
		if value.Type != Integer || value.Number() > FormatVersion {
			r.fault(notice.Errorf("this omh reads settings of version %d", FormatVersion).
				Hinting("upgrade git omh, or remove the line"))
		}
	case key.Under("mcp") && len(key) > 2 && slices.Contains([]string{"command", "args", "url", "headers"}, key[2]):
		r.fault(notice.Errorf("settings can override a server's env, but can't define a server").
			Hinting("%s COMMAND", notice.Command("git", "omh", "config", "mcp", "add", key[1])))
	default:
		r.file.Notices = append(r.file.Notices, notice.New("unknown-setting", "%s: %s is not a setting, and is ignored",
			notice.Place(r.file.Label, r.line), key).Hinting("%s", suggest(key)))
	}
}

func suggest(key Key) string {
	nearest := NearMiss(key)
	if nearest == "" {
		return "git omh config lists the settings"
	}
	if len(key) > 1 && nearest == key[len(key)-1] {
		return "move " + nearest + " above the first [table]"
	}
	return "did you mean " + nearest + "?"
}

func (r *reader) fault(err *notice.Error) {
	r.faults = append(r.faults, err.At(r.file.Label, r.line))
}

// valueOf returns a Value with no type for a shape that no setting has.
func valueOf(node *unstable.Node) Value {
	word := string(node.Data)
	switch node.Kind {
	case unstable.String:
		return Value{Text, []string{word}}
	case unstable.Bool:
		return Value{Switch, []string{word}}
	case unstable.Integer:
		n, _ := strconv.ParseInt(word, 0, 64)
		return Value{Integer, []string{strconv.FormatInt(n, 10)}}
	case unstable.Float:
		return Value{Number, []string{strings.ReplaceAll(word, "_", "")}}
	case unstable.Array:
		list := Value{Type: List}
		for items := node.Children(); items.Next(); {
			if items.Node().Kind != unstable.String {
				return Value{}
			}
			list.Words = append(list.Words, string(items.Node().Data))
		}
		return list
	default:
		return Value{}
	}
}
