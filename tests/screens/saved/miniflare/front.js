// The parts of Cloudflare's REST API that Pixelwright uses, over miniflare's bindings.
// POST /rules sets `rules`, and POST /reset empties both stores.
const DEFAULTS = { secondsBetweenWrites: 0, stale: false, fault: null };
const ROUTE =
  /^\/client\/v4\/accounts\/account\/(?:storage\/kv\/namespaces\/namespace\/(keys|values)(?:\/([^/]+))?|d1\/database\/database\/(query))$/;
// Small, so that every listing needs its cursor.
const PAGE = 3;
let rules = { ...DEFAULTS };
const written = new Map();

const succeed = (result, more) =>
  Response.json({ success: true, errors: [], messages: [], result, ...more });
const fail = (status, code, message, headers) =>
  Response.json({ success: false, errors: [{ code, message }], result: null }, { status, headers });

async function keys(url, { KV }) {
  const [prefix, cursor] = ["prefix", "cursor"].map((name) => url.searchParams.get(name));
  const page = rules.stale ? { keys: [] } : await KV.list({ prefix, cursor, limit: PAGE });
  return succeed(page.keys, { result_info: { count: page.keys.length, cursor: page.cursor ?? "" } });
}

async function value(request, key, { KV }) {
  if (request.method === "GET") {
    const found = rules.stale ? null : await KV.get(key, "arrayBuffer");
    return found ? new Response(found) : fail(404, 10009, "get: 'key not found'");
  }
  const given = request.method === "PUT" && (await request.formData()).get("value");
  if (Date.now() - (written.get(key) ?? 0) < rules.secondsBetweenWrites * 1000) {
    return fail(429, 10429, "too many writes to one key", { "retry-after": "2" });
  }
  written.set(key, Date.now());
  await (given ? KV.put(key, await new Blob([given]).arrayBuffer()) : KV.delete(key));
  return succeed({});
}

async function query(request, { D1 }) {
  const { sql, params = [] } = await request.json();
  try {
    return succeed([await D1.prepare(sql).bind(...params).all()]);
  } catch (error) {
    return fail(400, 7500, error.cause?.message ?? error.message);
  }
}

async function reset({ KV, D1 }) {
  rules = { ...DEFAULTS };
  written.clear();
  for (const { name } of (await KV.list()).keys) await KV.delete(name);
  await D1.exec("DROP TABLE IF EXISTS pixelwright_screens");
  return succeed({});
}

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    if (url.pathname === "/reset") return reset(env);
    if (url.pathname === "/rules") return succeed(Object.assign(rules, await request.json()));
    const signed = request.headers.get("authorization");
    if (signed !== "Bearer miniflare-test-token" || request.headers.has("x-auth-email")) {
      return fail(401, 10000, `Authentication error: ${signed}`);
    }
    const [known, kv, key] = url.pathname.match(ROUTE) ?? [];
    if (!known) return fail(404, 7003, "Could not route: an identifier is invalid");
    const { fault } = rules;
    if (fault && request.method !== "GET" && fault.times-- > 0) {
      await request.arrayBuffer();
      return new Response(fault.body, fault);
    }
    if (kv === "keys") return keys(url, env);
    return kv ? value(request, decodeURIComponent(key), env) : query(request, env);
  },
};
