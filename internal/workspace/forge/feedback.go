package forge

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Feedback is what stands between a pull request and its merge.
type Feedback struct {
	// Reviews are the open threads, and the reviews that ask for changes. Checks are those that failed.
	Reviews, Checks []Quote
}

const reviewsQuery = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $endCursor) {
      pageInfo { hasNextPage endCursor }
      nodes {
        isResolved isOutdated path line
        comments(first: 100) { totalCount nodes { body user: author { login } } }
      }
    }
    latestOpinionatedReviews(first: 100) { nodes { state body user: author { login } } }
  } }
}`

type reviewsPage struct {
	Data struct {
		Repository struct {
			PullRequest struct {
				ReviewThreads            struct{ Nodes []thread }
				LatestOpinionatedReviews struct{ Nodes []verdict }
			}
		}
	}
}

type thread struct {
	IsResolved, IsOutdated bool
	Path                   string
	Line                   int
	Comments               struct {
		TotalCount int
		Nodes      []Remark
	}
}

type verdict struct {
	State string
	Remark
}

// Feedback gathers it for a pull request.
func (r Repo) Feedback(ctx context.Context, pull Pull) (f Feedback, err error) {
	if f.Reviews, err = r.reviews(ctx, pull.Number); err != nil {
		return f, err
	}
	runs, err := r.failedRuns(ctx, pull.Head.SHA)
	if err != nil {
		return f, err
	}
	statuses, err := r.failedStatuses(ctx, pull.Head.SHA)
	f.Checks = slices.Concat(runs, statuses)
	return f, err
}

func (r Repo) reviews(ctx context.Context, number int) ([]Quote, error) {
	owner, name, _ := strings.Cut(r.Path, "/")
	all, err := pages[reviewsPage](ctx, r, nil, "graphql", "--paginate", "--raw-field", "query="+reviewsQuery,
		"--raw-field", "owner="+owner, "--raw-field", "name="+name, "--field", fmt.Sprint("number=", number))
	if err != nil {
		return nil, err
	}
	var quotes []Quote
	for _, review := range all[0].Data.Repository.PullRequest.LatestOpinionatedReviews.Nodes {
		if review.State == "CHANGES_REQUESTED" && review.Body != "" {
			quotes = append(quotes, Quote{"A review that asks for changes", review.signed()})
		}
	}
	for _, page := range all {
		for _, t := range page.Data.Repository.PullRequest.ReviewThreads.Nodes {
			if !t.IsResolved {
				quotes = append(quotes, t.quote())
			}
		}
	}
	return quotes, nil
}

func (t thread) quote() Quote {
	lines := []string{"On " + notice.Place(t.Path, t.Line)}
	if t.IsOutdated {
		lines[0] += ", which has changed since"
	}
	for _, comment := range t.Comments.Nodes {
		lines = append(lines, comment.signed())
	}
	if more := t.Comments.TotalCount - len(t.Comments.Nodes); more > 0 {
		lines = append(lines, fmt.Sprintf("(and %d more)", more))
	}
	return Quote{"An open thread", strings.Join(lines, "\n")}
}

type checkRun struct {
	ID               int64
	Name, Conclusion string
	App              struct{ Slug string }
	Output           struct{ Title, Summary string }
}

func (r Repo) failedRuns(ctx context.Context, commit string) ([]Quote, error) {
	all, err := pages[struct {
		Runs []checkRun `json:"check_runs"`
	}](ctx, r, nil, "--paginate", r.endpoint("/commits/%s/check-runs?per_page=100", commit))
	var quotes []Quote
	for _, page := range all {
		for _, run := range page.Runs {
			if slices.Contains([]string{"failure", "timed_out", "action_required"}, run.Conclusion) {
				text := fmt.Sprintf("%s: %s\n%s", run.Name, run.Conclusion, r.logOf(ctx, run))
				quotes = append(quotes, Quote{"A failing check, and the end of its log", text})
			}
		}
	}
	return quotes, err
}

// logOf falls back on the check's summary, since only Actions has logs, and those expire.
func (r Repo) logOf(ctx context.Context, run checkRun) string {
	summary := strings.TrimSpace(run.Output.Title + "\n" + run.Output.Summary)
	if run.App.Slug != "github-actions" {
		return summary
	}
	var log tail
	endpoint := r.endpoint("/actions/jobs/%d/logs", run.ID)
	err := r.api(ctx, &log, nil, endpoint)
	// A newer gh prints a log with colours only on request, and an older one lacks the flag. Message escapes them.
	const withColours = "--allow-escape-sequences"
	if err != nil && strings.Contains(err.Error(), withColours) {
		log = nil
		err = r.api(ctx, &log, nil, withColours, endpoint)
	}
	if err != nil {
		return fmt.Sprintf("(its log can't be read: %v)\n%s", err, summary)
	}
	return endOfLog(string(log))
}

// endOfLog returns the last lines up to the last error, after which a job only cleans up.
func endOfLog(log string) string {
	const kept = 60
	noise := regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?|(\x1b|\^\[)\[[\d;]*m|\r`)
	lines := strings.Split(strings.TrimSpace(noise.ReplaceAllString(log, "")), "\n")
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "##[error]") {
			lines = lines[:i+1]
			break
		}
	}
	text := strings.Join(lines[max(len(lines)-kept, 0):], "\n")
	return strings.ToValidUTF8(text[max(len(text)-maxQuote/2, 0):], "")
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	const kept = 1 << 20
	*t = append(*t, more...)
	if len(*t) > 2*kept {
		*t = append((*t)[:0], (*t)[len(*t)-kept:]...)
	}
	return len(more), nil
}

// failedStatuses are the checks of services that report in the older way, with no log.
func (r Repo) failedStatuses(ctx context.Context, commit string) ([]Quote, error) {
	all, err := pages[struct {
		Statuses []struct{ State, Context, Description string }
	}](ctx, r, nil, "--paginate", r.endpoint("/commits/%s/status?per_page=100", commit))
	var quotes []Quote
	for _, page := range all {
		for _, status := range page.Statuses {
			if status.State == "failure" || status.State == "error" {
				text := status.Context + ": " + status.Description
				quotes = append(quotes, Quote{"A failing check, with no log", text})
			}
		}
	}
	return quotes, err
}
