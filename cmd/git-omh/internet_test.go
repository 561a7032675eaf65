package main

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
)

// An internet is a proxy on loopback that plays every host, so that a harness
// can be left at its provider's own address. It passes nothing on to any of them.
type internet struct {
	// proxy takes CONNECT, and site is where each tunnel ends.
	proxy, site *httptest.Server
	model       *scripted.Server
	// authority is the certificate that a client must trust, as PEM.
	authority string

	mutex sync.Mutex
	asked []string
}

// newInternet starts one whose model follows a script, which is told the address of a web page.
func newInternet(t *testing.T, script func(page string) scripted.Script) *internet {
	t.Helper()
	i := &internet{}
	i.site = httptest.NewUnstartedServer(i)
	i.site.Config.ErrorLog = log.New(io.Discard, "", 0)
	i.site.TLS = i.certify(t)
	i.site.StartTLS()
	i.proxy = httptest.NewServer(http.HandlerFunc(i.tunnel))
	var err error
	i.model, err = scripted.Start(script(i.site.URL + "/page").Reply)
	check(t, err)
	t.Cleanup(func() {
		i.model.Close()
		i.site.CloseClientConnections()
		i.site.Close()
		i.proxy.Close()
	})
	return i
}

// certify makes an authority that vouches for whichever host is asked for.
func (i *internet) certify(t *testing.T) *tls.Config {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	signed, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	check(t, err)
	i.authority = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
	return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		leaf := &x509.Certificate{
			Subject: pkix.Name{CommonName: "site"}, NotBefore: from, NotAfter: until,
			DNSNames: strings.Fields(hello.ServerName), IPAddresses: []net.IP{{127, 0, 0, 1}},
		}
		signed, err := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
		return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: key}}}, err
	}}
}

func (i *internet) tunnel(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		i.ServeHTTP(w, r)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	site, err := net.Dial("tcp", i.site.Listener.Addr().String())
	if err != nil {
		return
	}
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer site.Close()
		_, _ = io.Copy(site, client)
	}()
	_, _ = io.Copy(client, site)
}

func (i *internet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, _, _ := strings.Cut(r.Host, ":")
	i.mutex.Lock()
	i.asked = append(i.asked, r.Method+" "+host+r.URL.Path)
	i.mutex.Unlock()
	switch {
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired)
	case r.URL.Path == "/page":
		fmt.Fprint(w, "THE-PAGE")
	case strings.HasSuffix(r.URL.Path, "/domain_info"):
		reply(w, `{"can_fetch": true}`)
	case strings.HasSuffix(r.URL.Path, "/accounts/check"):
		reply(w, `{"accounts": [
			{"id": "a", "workspace_backend_origin": "NO_CONSTRAINT", "account_routing_override": "NO_CONSTRAINT"}]}`)
	case r.URL.Path == "/v1internal:streamGenerateContent":
		i.codeAssist(w, r)
	case r.URL.Path == "/tokeninfo":
		reply(w, `{"scope": "all", "expires_in": 3600}`)
	case strings.HasPrefix(r.URL.Path, "/v1internal:"):
		reply(w, `{"currentTier": {"id": "standard-tier"}}`)
	default:
		model, _ := url.Parse(i.model.URL)
		httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, r)
	}
}

func reply(w http.ResponseWriter, document string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, document)
}

// codeAssist is Gemini's protocol as it is under a login, with each message inside another.
func (i *internet) codeAssist(w http.ResponseWriter, r *http.Request) {
	var outer struct {
		Model   string
		Request json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&outer) // the model refuses what is left of a bad one
	address := i.model.URL + "/v1beta/models/" + outer.Model + ":streamGenerateContent"
	answer, err := http.Post(address, "application/json", bytes.NewReader(outer.Request))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer answer.Body.Close()
	w.Header().Set("Content-Type", "text/event-stream")
	for lines := bufio.NewScanner(answer.Body); lines.Scan(); {
		if inner, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
			fmt.Fprintf(w, "data: {\"response\": %s}\n\n", inner)
		}
	}
}
