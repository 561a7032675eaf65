// Package authority makes the certificates with which the gateway answers for a
// package registry. Only pods trust them, and the key never enters an agent's container.
package authority

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// Load returns the certificate and key that a file holds, as PEM, and makes them if there is none.
func Load(ctx context.Context, file string) (string, error) {
	unlock, err := atomicfile.Lock(ctx, file+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	content, _ := os.ReadFile(file)
	if _, err := tls.X509KeyPair(content, content); err == nil {
		return string(content), nil
	}
	made, err := New()
	if err != nil {
		return "", err
	}
	return made, atomicfile.Write(file, []byte(made), 0o600)
}

// New returns a new authority's certificate and key, as PEM.
func New() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "git omh gateway"},
		NotBefore: time.Now().Add(-24 * time.Hour),
		NotAfter:  time.Now().AddDate(30, 0, 0),
		KeyUsage:  x509.KeyUsageCertSign,
		IsCA:      true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return encode("CERTIFICATE", certificate) + encode("PRIVATE KEY", private), err
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// Public returns an authority's certificate without its key.
func Public(authority string) string {
	block, _ := pem.Decode([]byte(authority))
	if block == nil {
		return ""
	}
	return encode(block.Type, block.Bytes)
}

// Issue returns a certificate for a host name or an address.
func Issue(authority, host string) (tls.Certificate, error) {
	signer, err := tls.X509KeyPair([]byte(authority), []byte(authority))
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("read the gateway's certificate: %w", err)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "a package registry, through git omh"},
		NotBefore:   time.Now().Add(-24 * time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	return tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, err
}
