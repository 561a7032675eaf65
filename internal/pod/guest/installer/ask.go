package installer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// AskMain is omh-install, with which the agent asks the gateway for tools: TOOL….
func AskMain(words []string) int {
	if len(words) == 0 || strings.HasPrefix(words[0], "-") {
		fmt.Fprintln(os.Stderr, "usage: omh-install PACKAGE[@VERSION]…, with the names of conda-forge packages")
		return 2
	}
	receipts, err := ask(words)
	if err != nil {
		fmt.Fprintln(os.Stderr, "omh-install:", err)
		return 1
	}
	status := 0
	for n, receipt := range receipts {
		if receipt.Failure != "" {
			fmt.Fprintf(os.Stderr, "omh-install: can't install %s: %s\n", words[n], receipt.Failure)
			status = 1
			continue
		}
		programs := make([]string, len(receipt.Programs))
		for i, program := range receipt.Programs {
			programs[i] = path.Base(program)
		}
		note := ""
		if receipt.Nearest {
			note = ", the nearest to " + words[n]
		}
		fmt.Printf("installed %s %s%s: %s\n", receipt.Name, receipt.Release, note,
			cmp.Or(notice.Some(programs, 10), "it has no programs"))
	}
	return status
}

func ask(words []string) ([]tool.Receipt, error) {
	reply, err := http.PostForm("http://"+policy.Address+policy.ToolsPath, url.Values{"tool": words})
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		return nil, errors.New(strings.TrimSpace(string(body)))
	}
	var receipts []tool.Receipt
	return receipts, json.Unmarshal(body, &receipts)
}
