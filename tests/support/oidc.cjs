// A real OpenID Connect provider on loopback, at which any name signs in as that address.
// node oidc.cjs PORT REDIRECT_URI, with the oidc-provider package on NODE_PATH.
const { Provider } = require("oidc-provider");

const [port, redirect] = process.argv.slice(2);
new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "evalcore", client_secret: "secret", redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  conformIdTokenClaims: false,
  findAccount: (_, id) => ({
    accountId: id,
    claims: () => ({ sub: id, email: id, email_verified: true }),
  }),
}).listen(port, "127.0.0.1");
