package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

var urlOptions = []string{"tls", "tls-ca", "tls-cert", "tls-key", "tls-server-name"}

// MySQLConfig reads a mysql:// URL. Its errors never repeat the password.
func MySQLConfig(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mysql" || u.Hostname() == "" || u.Fragment != "" {
		return nil, errors.New("its URL must look like mysql://user:password@host:3306/name, with any of / ? # % in the password percent-encoded")
	}
	if len(u.Path) < 2 {
		return nil, errors.New("its URL must end in the name of a database, as in mysql://user:password@host:3306/name")
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), u.Path[1:]
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Timeout, config.ReadTimeout, config.WriteTimeout = 5*time.Second, 15*time.Second, 15*time.Second
	config.InterpolateParams = true // one round trip a statement instead of three
	config.ClientFoundRows = true   // count matched rows, as SQLite does
	config.RejectReadOnly = true    // drop connections to a former primary
	config.Logger = &mysql.NopLogger{}

	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}

	options := u.Query()
	for name := range options {
		if !slices.Contains(urlOptions, name) {
			return nil, fmt.Errorf("its URL has the option %q; the options are %s", name, strings.Join(urlOptions, ", "))
		}
	}
	if len(options) > 0 && options.Get("tls") != "false" {
		config.TLS, err = tlsConfig(options, u.Hostname())
	}
	return config, err
}

func tlsConfig(options url.Values, host string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: cmp.Or(options.Get("tls-server-name"), host)}
	switch options.Get("tls") {
	case "", "true":
	case "skip-verify":
		config.InsecureSkipVerify = true
	default:
		return nil, errors.New("its URL's tls option must be true, false or skip-verify")
	}
	if path := options.Get("tls-ca"); path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", path)
		}
	}
	if options.Has("tls-cert") || options.Has("tls-key") {
		pair, err := tls.LoadX509KeyPair(options.Get("tls-cert"), options.Get("tls-key"))
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// NameIn returns the name of the database in a URL, or nothing.
func NameIn(address string) string {
	if config, err := MySQLConfig(address); err == nil {
		return config.DBName
	}
	return ""
}
