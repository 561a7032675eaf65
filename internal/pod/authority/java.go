package authority

import (
	"bytes"
	"encoding/pem"
	"strconv"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
)

// JavaStore returns a PEM bundle as a cacerts file, since Java reads no variable that names a bundle.
func JavaStore(bundle []byte) ([]byte, error) {
	store := keystore.New()
	for n := 0; ; n++ {
		var block *pem.Block
		block, bundle = pem.Decode(bundle)
		if block == nil {
			break
		}
		entry := keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X509", Content: block.Bytes}}
		if err := store.SetTrustedCertificateEntry(strconv.Itoa(n), entry); err != nil {
			return nil, err
		}
	}
	var file bytes.Buffer
	err := store.Store(&file, []byte("changeit")) // the password of every Java's own cacerts
	return file.Bytes(), err
}
