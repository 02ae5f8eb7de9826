export default { build: { rolldownOptions: { input: ["index.html", "sentences.html"] } } };
