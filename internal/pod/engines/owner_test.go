package engines

import (
	"testing"

	"github.com/git-omh/git-omh/internal/pod/copied"
)

func TestAnOwnersNameIsReadAsEditorsSaveIt(t *testing.T) {
	for content, want := range map[string]copied.Owner{
		"laptop2": "laptop2", "laptop\n": "laptop", "\ufefflaptop\r\n": "laptop", "": "", "My Mac": "", "a,b=c": "",
	} {
		got, err := new(Set).parseOwner("owner", []byte(content))
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
}
