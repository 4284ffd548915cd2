package limit

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/storey/storey/internal/forum"
)

// ProofHeader carries a solved challenge.
const ProofHeader = "X-Proof-Of-Work"

// Proxy is a range of addresses whose X-Forwarded-For is believed.
type Proxy struct{ netip.Prefix }

// UnmarshalText reads a range or one address.
func (p *Proxy) UnmarshalText(text []byte) (err error) {
	p.Prefix, err = forum.ParseRange(string(text))
	return err
}

// Proxies are all that stand before a node.
type Proxies []Proxy

func (ps Proxies) trust(address netip.Addr) bool {
	return slices.ContainsFunc(ps, func(p Proxy) bool { return p.Contains(address) })
}

// Address says where a request comes from. Each proxy appends its peer to X-Forwarded-For, so the client
// is the last address there that is not a proxy's. Whatever stands before it, the client wrote.
func (ps Proxies) Address(r *http.Request) netip.Addr {
	address := parseHop(r.RemoteAddr)
	if ps.trust(address) {
		for _, text := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
			hop := parseHop(strings.TrimSpace(text))
			if !hop.IsValid() || !ps.trust(address) {
				break
			}
			address = hop
		}
	}
	return address
}

// Client describes who sent a request.
func (ps Proxies) Client(r *http.Request) forum.Client {
	agent := r.UserAgent()
	return forum.Client{Address: ps.Address(r), Agent: strings.ToValidUTF8(agent[:min(len(agent), 300)], ""), Proof: r.Header.Get(ProofHeader)}
}

func parseHop(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
