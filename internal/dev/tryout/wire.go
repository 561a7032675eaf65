package tryout

import (
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Wire lies between ssh and the second user's sshd. It counts what passes, and can be slow or cut.
type Wire struct {
	// Address is the engine's, by way of the wire.
	Address string

	listener net.Listener
	mutex    sync.Mutex
	conns    []net.Conn
	carried  int
	// cutAt is the count at which the wire is cut, or 0. It stays cut until Mend.
	cutAt int
	delay atomic.Int64
}

// LayWire starts one on loopback. The caller closes it.
func LayWire() (*Wire, error) {
	engine, err := url.Parse(os.Getenv(EngineVariable))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	w := &Wire{Address: "ssh://" + net.JoinHostPort(engine.Hostname(), port), listener: listener}
	go w.accept(net.JoinHostPort("127.0.0.1", engine.Port()))
	return w, nil
}

func (w *Wire) accept(sshd string) {
	for {
		near, err := w.listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", sshd)
		if err != nil {
			near.Close()
			continue
		}
		w.mutex.Lock()
		w.conns = append(w.conns, near, far)
		w.mutex.Unlock()
		go w.carry(w.delayed(far), near)
		go w.carry(near, far)
	}
}

func (w *Wire) carry(to io.WriteCloser, from io.ReadCloser) {
	defer to.Close()
	defer from.Close()
	buffer := make([]byte, 32<<10)
	for {
		count, err := from.Read(buffer)
		if err != nil || !w.admit(count) {
			return
		}
		if _, err := to.Write(buffer[:count]); err != nil {
			return
		}
	}
}

// Delay holds each request back for that long, however many others are on their way.
func (w *Wire) Delay(delay time.Duration) { w.delay.Store(int64(delay)) }

func (w *Wire) delayed(to io.WriteCloser) io.WriteCloser {
	q := &queue{wire: w, parcels: make(chan parcel, 1024)}
	go func() {
		defer to.Close()
		for p := range q.parcels {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the other direction sees the same fault, and hangs up
		}
	}()
	return q
}

type parcel struct {
	data []byte
	due  time.Time
}

type queue struct {
	wire    *Wire
	parcels chan parcel
}

func (q *queue) Write(data []byte) (int, error) {
	q.parcels <- parcel{slices.Clone(data), time.Now().Add(time.Duration(q.wire.delay.Load()))}
	return len(data), nil
}

func (q *queue) Close() error {
	close(q.parcels)
	return nil
}

func (w *Wire) admit(count int) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.carried += count
	if w.cutAt > 0 && w.carried >= w.cutAt {
		w.hangUp()
		return false
	}
	return true
}

func (w *Wire) hangUp() {
	for _, conn := range w.conns {
		conn.Close()
	}
	w.conns = nil
}

// Carried is the number of bytes so far, both ways.
func (w *Wire) Carried() int {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.carried
}

// CutAfter cuts the wire once it has carried that many more bytes.
func (w *Wire) CutAfter(count int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.cutAt = w.carried + count
	if count == 0 {
		w.hangUp()
	}
}

// Mend lets new connections through, and reports whether the wire had been cut.
func (w *Wire) Mend() (wasCut bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	wasCut, w.cutAt = w.cutAt > 0 && w.carried >= w.cutAt, 0
	return wasCut
}

// Close ends every connection.
func (w *Wire) Close() {
	w.listener.Close()
	w.CutAfter(0)
}
