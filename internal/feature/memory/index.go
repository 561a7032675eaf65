package memory

import (
	"cmp"
	"io/fs"
	"math"
	"slices"
)

// The usual constants of BM25, and how many words of the text a word of the key is worth.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	keyWeight    = 3
)

// maxQueryTerms bounds the work of one search.
const maxQueryTerms = 32

// A card is what the index knows of a note. The text stays on disk.
type card struct {
	shelf   *shelf
	key     string
	file    fs.FileInfo
	settled bool
	length  int
	dead    bool
}

type posting struct{ card, count int32 }

// An index maps each term to the cards that have it. Dropping a card only marks it.
type index struct {
	cards        []*card
	postings     map[string][]posting
	live, length int
}

func (x *index) add(c *card, body string) {
	if x.postings == nil {
		x.postings = map[string][]posting{}
	}
	id := int32(len(x.cards))
	count := func(text string, weight int32) {
		for term := range terms(text) {
			list := x.postings[term]
			if last := len(list) - 1; last >= 0 && list[last].card == id {
				list[last].count += weight
			} else {
				x.postings[term] = append(list, posting{id, weight})
			}
			c.length++
		}
	}
	count(c.key, keyWeight)
	count(body, 1)
	x.cards = append(x.cards, c)
	x.live++
	x.length += c.length
}

func (x *index) drop(c *card) {
	c.dead = true
	x.live--
	x.length -= c.length
}

func (x *index) mostlyDead() bool { return len(x.cards) > 2*x.live+1_000 }

type hit struct {
	*card
	score float64
}

func byRank(a, b hit) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Or(b.file.ModTime().Compare(a.file.ModTime()), cmp.Compare(a.key, b.key))
}

// search returns the best limit cards, and how many match at all.
func (x *index) search(query string, limit int) (best []hit, matches int) {
	wanted := slices.Compact(slices.Sorted(terms(query)))
	scores := x.score(wanted[:min(len(wanted), maxQueryTerms)])
	for id, c := range x.cards {
		if c.dead || scores[id] == 0 && len(wanted) > 0 {
			continue
		}
		matches++
		candidate := hit{c, scores[id]}
		if c.key == query {
			candidate.score = math.Inf(1)
		}
		if at, _ := slices.BinarySearchFunc(best, candidate, byRank); at < limit {
			best = slices.Insert(best[:min(len(best), limit-1)], at, candidate)
		}
	}
	return best, matches
}

func (x *index) score(wanted []string) []float64 {
	scores := make([]float64, len(x.cards))
	average := float64(x.length+1) / float64(x.live+1)
	for _, term := range wanted {
		list, holders := x.postings[term], 0
		for _, p := range list {
			if !x.cards[p.card].dead {
				holders++
			}
		}
		rarity := math.Log(1 + (float64(x.live-holders)+0.5)/(float64(holders)+0.5))
		for _, p := range list {
			count, length := float64(p.count), float64(x.cards[p.card].length)
			scores[p.card] += rarity * count * (saturation + 1) / (count + saturation*(1-lengthWeight+lengthWeight*length/average))
		}
	}
	return scores
}
