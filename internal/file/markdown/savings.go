package markdown

import "slices"

// Savings estimates what marking every repeated heading would take off the documents.
type Savings struct {
	// Headings are those that are repeated and have no mark, such as "## Testing".
	Headings []string `json:"headings"`
	// Append is the bytes saved with all the text kept, and Overwrite with only the
	// last of each section kept.
	Append    int `json:"append"`
	Overwrite int `json:"overwrite"`
}

// EstimateSavings counts on top of what the documents' own marks already save.
func EstimateSavings(docs []Document) Savings {
	var asMarked merger
	appending, overwriting := merger{assumed: appendTo}, merger{assumed: overwrite}
	now := size(asMarked.run(docs))
	savings := Savings{
		Append:    max(now-size(appending.run(docs)), 0),
		Overwrite: max(now-size(overwriting.run(docs)), 0),
	}
	savings.Headings = slices.Compact(slices.Sorted(slices.Values(appending.repeated)))
	return savings
}

func size(docs []Document) (bytes int) {
	for _, doc := range docs {
		bytes += len(doc.Text)
	}
	return bytes
}
