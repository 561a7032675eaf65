// Package gatewaybench measures what the gateway adds to a request and to a
// streamed event, and its memory under many streams.
package gatewaybench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
)

const (
	rounds     = 500
	streams    = 200
	addedLimit = 2 * time.Millisecond
	megabytes  = 64
)

// Run measures the gateway of the omh program at binary, against a provider on loopback.
func Run(ctx context.Context, binary string) ([]measure.Row, error) {
	b, err := start(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer b.stop()
	var rows []measure.Row
	for _, measurement := range []func(context.Context) (measure.Row, error){b.request, b.event, b.memory} {
		row, err := measurement(ctx)
		if err != nil {
			return nil, fmt.Errorf("measuring the gateway: %w", err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (b *bench) request(ctx context.Context) (measure.Row, error) {
	ask := func(w way) func() error {
		return func() error {
			reply, err := w.post(ctx, "")
			if err != nil {
				return err
			}
			defer reply.Close()
			_, err = io.Copy(io.Discard, reply)
			return err
		}
	}
	got, base, err := measure.SideBySide(rounds, ask(b.through), ask(b.direct))
	return added("a 100 kB request through the gateway", got, base), err
}

func (b *bench) event(ctx context.Context) (measure.Row, error) {
	var sides []func() error
	for _, w := range []way{b.through, b.direct} {
		next, end, err := b.openStream(ctx, w)
		if err != nil {
			return measure.Row{}, err
		}
		defer end()
		sides = append(sides, next)
	}
	got, base, err := measure.SideBySide(rounds, sides[0], sides[1])
	return added("a streamed event through the gateway", got, base), err
}

func (b *bench) memory(ctx context.Context) (measure.Row, error) {
	var open []func() error
	for range streams {
		next, end, err := b.openStream(ctx, b.through)
		if err != nil {
			return measure.Row{}, err
		}
		defer end()
		open = append(open, next)
	}
	for i := range 50 * streams {
		if err := open[i%streams](); err != nil {
			return measure.Row{}, err
		}
	}
	peak, err := b.peakMegabytes()
	return measure.Row{
		Work: fmt.Sprintf("the gateway's peak memory with %d streams", streams), Got: peak, Unit: "MB",
		Target: fmt.Sprintf("under %d MB", megabytes), Met: peak < megabytes,
	}, err
}

// openStream starts a stream. Each call of next has the provider send one event, and waits for it.
func (b *bench) openStream(ctx context.Context, w way) (next func() error, end func(), err error) {
	reply, err := w.post(ctx, "?stream")
	if err != nil {
		return nil, nil, err
	}
	send, reader, received := <-b.streams, bufio.NewReader(reply), make([]byte, len(event))
	return func() error {
		select {
		case send <- struct{}{}:
		case <-ctx.Done():
		}
		_, err := io.ReadFull(reader, received)
		return err
	}, func() { reply.Close() }, nil
}

func added(work string, got, base time.Duration) measure.Row {
	return measure.Row{
		Work:     work,
		Baseline: "straight to the provider",
		Got:      measure.Millis(got),
		Base:     measure.Millis(base),
		Unit:     "ms",
		Target:   fmt.Sprintf("adds under %g ms", measure.Millis(addedLimit)),
		Met:      got-base < addedLimit,
	}
}
