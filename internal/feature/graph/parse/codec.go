package parse

import (
	"errors"
	"strconv"
	"strings"
)

// Version changes with the encoding, and with the way matches become units.
const Version = 1

// ErrDamaged is returned for an encoded unit that is cut short or inconsistent.
var ErrDamaged = errors.New("damaged parse")

// A coder visits each field of a unit, so one description serves for writing and reading.
type coder interface {
	text(*string)
	number(*int32)
	// length passes the length of a list, and returns the length it is to have.
	length(int) int
}

func (u *Unit) code(c coder) {
	c.text(&u.Package)
	flag(c, &u.Entry)
	list(c, &u.Defs, func(d *Def) {
		d.code(c)
		c.number(&d.End)
		texts(c, (*string)(&d.Kind), &d.Name, (*string)(&d.Owner), &d.Results, &d.Digest)
	})
	list(c, &u.Bases, func(b *Base) {
		b.code(c)
		texts(c, (*string)(&b.Owner), (*string)(&b.Type))
	})
	list(c, &u.Vars, func(v *Var) {
		v.code(c)
		c.number(&v.From)
		c.number(&v.End)
		texts(c, &v.Name, (*string)(&v.Value))
	})
	list(c, &u.Imports, func(i *Import) {
		i.code(c)
		flag(c, &i.All)
		texts(c, &i.Name, &i.Module, (*string)(&i.Path))
	})
	list(c, &u.Calls, func(call *Call) {
		call.code(c)
		c.text((*string)(&call.Callee))
	})
}

func (p *Place) code(c coder) {
	c.number(&p.Line)
	c.number(&p.In)
}

func texts(c coder, fields ...*string) {
	for _, field := range fields {
		c.text(field)
	}
}

func flag(c coder, set *bool) {
	n := 0
	if *set {
		n = 1
	}
	*set = c.length(n) == 1
}

func list[T any](c coder, items *[]T, each func(*T)) {
	if n := c.length(len(*items)); n != len(*items) {
		*items = make([]T, n)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

// Encode returns the unit as fields that each end in a NUL.
func (u *Unit) Encode() []byte {
	var e encoder
	u.code(&e)
	return e.out
}

type encoder struct{ out []byte }

func (e *encoder) text(s *string)  { e.out = append(append(e.out, *s...), 0) }
func (e *encoder) number(n *int32) { e.length(int(*n)) }
func (e *encoder) length(n int) int {
	e.out = append(strconv.AppendInt(e.out, int64(n), 10), 0)
	return n
}

// Decode reads what Encode wrote. The agent may have written it instead, so
// every index is checked and no length can claim more than the input holds.
func Decode(encoded string) (*Unit, error) {
	u, d := &Unit{}, decoder{rest: encoded}
	u.code(&d)
	if d.failed || d.rest != "" || !u.consistent() {
		return nil, ErrDamaged
	}
	return u, nil
}

type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) text(s *string) {
	var found bool
	*s, d.rest, found = strings.Cut(d.rest, "\x00")
	d.failed = d.failed || !found
}

func (d *decoder) number(n *int32) {
	var digits string
	d.text(&digits)
	parsed, err := strconv.ParseUint(digits, 10, 31)
	*n, d.failed = int32(parsed), d.failed || err != nil
}

func (d *decoder) length(int) int {
	const smallestItem = 4
	var n int32
	d.number(&n)
	d.failed = d.failed || int(n) > 1+len(d.rest)/smallestItem
	if d.failed {
		return 0
	}
	return int(n)
}

func (u *Unit) consistent() bool {
	ok := len(u.Defs) > 0 && u.Defs[0].Kind == File
	depths := make([]int, len(u.Defs))
	for i, d := range u.Defs {
		ok = ok && d.Line >= 1 && d.Line <= d.End && (i == 0 || int(d.In) < i)
		if ok && i > 0 {
			depths[i] = depths[d.In] + 1
			ok = depths[i] <= maxNesting && len(d.Name) <= maxName
		}
	}
	return ok && placed(u.Bases, len(u.Defs)) && placed(u.Vars, len(u.Defs)) &&
		placed(u.Imports, len(u.Defs)) && placed(u.Calls, len(u.Defs))
}

func (p Place) within(defs int) bool { return int(p.In) < defs }

func placed[T interface{ within(int) bool }](items []T, defs int) bool {
	for _, item := range items {
		if !item.within(defs) {
			return false
		}
	}
	return true
}
