//go:build servers

package drills

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/storey/storey/test/harness"
)

// behindNginx runs the shipped configuration with only its addresses and paths changed.
func behindNginx(t *testing.T, nodes ...*Process) (Endpoint, *http.Client) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	Check(t, err)
	shipped, err := os.ReadFile("../../deploy/nginx/storey.conf")
	Check(t, err)
	var others string
	for _, node := range nodes[1:] {
		others += "server " + strings.TrimPrefix(node.URL, "http://") + " max_fails=3 fail_timeout=1s;"
	}
	dir, address := t.TempDir(), freeAddress(t)
	site := strings.NewReplacer(
		"127.0.0.1:8080", strings.TrimPrefix(nodes[0].URL, "http://"), "server 127.0.0.1:8081 max_fails=3 fail_timeout=1s;", others,
		"listen 443", "listen "+address, "listen 80", "listen "+freeAddress(t), "/var/cache/nginx", dir,
		"/etc/ssl/storey/fullchain.pem", File(t, "cert", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))),
		"/etc/ssl/storey/privkey.pem", File(t, "key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	).Replace(string(shipped))
	Equal(t, "addresses that it would listen on", strings.Count(site, "listen "), strings.Count(site, "listen 127.0.0.1:"))
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += fmt.Sprintf("%s_temp_path %s;\n", kind, filepath.Join(dir, kind))
	}
	daemon(t, address, "nginx", "-e", "stderr", "-c", File(t, "nginx.conf",
		"daemon off; master_process off; user root; error_log stderr; pid "+dir+"/pid; events {} http { access_log off;\n"+site+"}"))
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(lender.Certificate())
	return NewEndpoint(t, "https://"+address).Trusting(trust), &http.Client{Transport: &http.Transport{TLSClientConfig: trust, ForceAttemptHTTP2: true}, Timeout: time.Minute}
}

func TestNginxCachesOnlyWhatIsSharedAndPassesEventsOn(t *testing.T) {
	db := onMySQL(t)
	edge, browser := behindNginx(t, db.Spawn("--trusted-proxy=127.0.0.1"), db.Spawn("--trusted-proxy=127.0.0.1"))
	ann := edge.SignUp("ann")
	post := ann.Post("p")
	for _, route := range []string{post.Path() + "/comments", "/" + post.Page()} {
		Eventually(t, "nginx answers for "+route, func() bool { return edge.Anonymous().Do("GET "+route, nil).Want(200).Header.Get("X-Cache") == "HIT" })
	}
	Contains(t, ann.Visitor().Read(post.Page()), `href="/account"`)
	Lacks(t, edge.Anonymous().Visitor().Read(post.Page()), `href="/account"`)
	Contains(t, edge.Anonymous().Visitor().Read(post.Page(), "Accept-Language", "zh"), `<html lang="zh-Hans"`)

	stream, err := browser.Get(edge.URL + "/api/v1" + post.Path() + "/events")
	Check(t, err)
	defer stream.Body.Close()
	comment := Decode[Comment](ann.Do("POST "+post.Path()+"/comments", JSON{"body": "c"}, "X-Forwarded-For", "192.0.2.1").Want(201))
	Contains(t, ann.Do("GET "+post.Path()+"/comments", nil).Body, comment.ID)
	Equal(t, "the sender", db.Strings("SELECT address FROM senders"), []string{"127.0.0.1"})
	for lines := bufio.NewScanner(stream.Body); !strings.Contains(lines.Text(), comment.ID); {
		Equal(t, "the stream goes on", lines.Scan(), true)
	}
	ann.Delete(comment)
	time.Sleep(3 * time.Second) // a second in the nodes, and up to two in nginx, whose clock counts whole ones
	Lacks(t, edge.Anonymous().Do("GET "+post.Path()+"/comments", nil).Want(200).Body, comment.ID)
}

func TestThreeNodesAreRestartedInTurnAndNoRequestFails(t *testing.T) {
	db, addresses := onMySQL(t), []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	spawn := func(address string) *Process { return db.Spawn("--listen", address, "--drain-delay=300ms") }
	nodes := Each(addresses, spawn)
	edge, _ := behindNginx(t, nodes...)
	tr := startTraffic(t, edge, edge, edge)
	for i, node := range nodes {
		Check(t, node.Process.Signal(syscall.SIGTERM))
		Equal(t, "exit code", node.Code(), 0)
		tr.await("write 201", 20)
		spawn(addresses[i])
		time.Sleep(2 * time.Second) // for nginx to try it again
	}
	tr.finish(db)
}
