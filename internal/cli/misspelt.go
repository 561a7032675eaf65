package cli

import (
	"regexp"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// onlyNearMisses narrows the suggestions in one of kong's errors, which offers every short word for a short word.
func onlyNearMisses(message string) string {
	fault, offered, found := strings.Cut(message, ", did you mean ")
	if !found {
		return message
	}
	var known []string
	for _, quoted := range regexp.MustCompile(`"([^"]+)"`).FindAllStringSubmatch(offered, -1) {
		known = append(known, strings.TrimLeft(quoted[1], "-"))
	}
	typed := fault[strings.LastIndexByte(fault, ' ')+1:]
	word := strings.TrimLeft(typed, "-")
	miss := notice.NearMiss(word, known)
	switch {
	case miss == "":
		return fault
	case word != typed && len(miss) == 1:
		miss = "-" + miss
	case word != typed:
		miss = "--" + miss
	}
	return fault + `, did you mean "` + miss + `"?`
}
