package tomledit

import "slices"

// Append adds to the array at path each of texts that it lacks. It makes the array
// if the key is absent, or holds a lone string.
func (d *Document) Append(path []string, texts ...string) error {
	return d.transact(path, func() error {
		have, err := d.array(path)
		if err != nil {
			return err
		}
		for _, text := range texts {
			if !slices.Contains(have, text) {
				have = append(have, text)
			}
		}
		return d.setStrings(path, have)
	})
}

// Remove takes each of texts out of the array at path. An absent key stays absent.
func (d *Document) Remove(path []string, texts ...string) error {
	return d.transact(path, func() error {
		have, err := d.array(path)
		if err != nil || len(have) == 0 {
			return err
		}
		return d.setStrings(path,
			slices.DeleteFunc(have, func(text string) bool { return slices.Contains(texts, text) }))
	})
}

func (d *Document) array(path []string) ([]string, error) {
	texts, ok := d.Strings(path)
	if entry := d.entry(path); entry != nil && (!ok || len(texts) < len(entry.value.items)) {
		return nil, d.refuse(entry.start, "%s is not an array of strings", spellKey(path))
	}
	return texts, nil
}

// setStrings leaves a lone string alone when it already says the same.
func (d *Document) setStrings(path, texts []string) error {
	if have, ok := d.Strings(path); ok && slices.Equal(have, texts) {
		return nil
	}
	return d.set(path, texts)
}

// reconcile turns the array at path into want, one element at a time.
func (d *Document) reconcile(path, want []string) {
	for done := 0; ; {
		array := d.entry(path).value
		rest := array.items[done:]
		switch {
		case len(rest) == 0 && done == len(want):
			return
		case len(rest) == 0:
			d.push(array, spellString(want[done]))
		case !rest[0].value.isString() || !slices.Contains(want[done:], rest[0].value.text):
			d.remove(rest[0])
			continue
		case rest[0].value.text != want[done]:
			d.insertBefore(rest[0], spellString(want[done]))
		}
		done++
	}
}
