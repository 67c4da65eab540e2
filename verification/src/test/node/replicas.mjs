export const replicas = ['A', 'B', 'C'].map((name) => {
  const [host, port] = process.env[`CURIA_${name}`].split(':');
  return { host, port: Number(port) };
});
