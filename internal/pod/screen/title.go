package screen

import "io"

// A Titled terminal has a name at the start of its title, whatever title the program sets.
type Titled struct {
	out  io.Writer
	name string
	// matched is how much of a title's opening, ESC ] 0 ; or ESC ] 2 ;, the output ends with.
	matched int
}

// Title saves the terminal's title and sets it to name, which must hold no control character.
func Title(out io.Writer, name string) *Titled {
	_, _ = io.WriteString(out, csi+"22;0t\x1b]0;"+name+"\a") // a closed terminal fails the next write too
	return &Titled{out: out, name: name}
}

func (t *Titled) Write(output []byte) (int, error) {
	var changed []byte
	copied := 0
	for i, b := range output {
		switch {
		case b == escape:
			t.matched = 1
		case t.matched == 1 && b == ']', t.matched == 2 && (b == '0' || b == '2'):
			t.matched++
		case t.matched == 3 && b == ';':
			changed = append(append(changed, output[copied:i+1]...), t.name+" · "...)
			copied, t.matched = i+1, 0
		default:
			t.matched = 0
		}
	}
	whole := output
	if changed != nil {
		whole = append(changed, output[copied:]...) //nolint:gocritic // changed is this call's own
	}
	_, err := t.out.Write(whole)
	return len(output), err
}

// Restore brings back the title that was saved. A terminal that saves none is left with an empty one.
func (t *Titled) Restore() { _, _ = io.WriteString(t.out, "\x1b]0;\a"+csi+"23;0t") }
