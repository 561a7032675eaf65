package memory

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// maxAnswer bounds what one recall puts into the context. It has room for any one
// note that Remember accepts.
const maxAnswer = 10_000

// render spells a search's answer for the model, and says what it left out.
func render(found Found) string {
	var out strings.Builder
	for i, note := range found.Notes {
		entry := notice.Escape(heading(note) + "\n" + note.Text)
		if i > 0 && out.Len()+len(entry) > maxAnswer {
			found.More += len(found.Notes) - i
			break
		}
		out.WriteString(clip(entry, maxAnswer) + "\n\n")
	}
	if len(found.Notes) == 0 {
		out.WriteString("No note matches.\n")
	}
	if found.More > 0 {
		fmt.Fprintf(&out, "%d more not shown; narrow the query.\n", found.More)
	}
	if len(found.Skipped) > 0 {
		fmt.Fprintf(&out, "%s could not be read, such as: %s\n",
			notice.Count(len(found.Skipped), "file"), clip(found.Skipped[0].Text, 300))
	}
	return strings.TrimSpace(out.String())
}

func heading(note Note) string {
	var facts []string
	if note.Team {
		facts = append(facts, "team note")
	}
	if !note.Date.IsZero() {
		facts = append(facts, note.Date.Format(time.DateOnly))
	}
	if len(note.Stale) > 0 {
		facts = append(facts, "STALE: "+notice.Some(note.Stale, 3))
	}
	if len(facts) == 0 {
		return "## " + note.Key
	}
	return "## " + note.Key + " (" + strings.Join(facts, "; ") + ")"
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " [cut]"
}
