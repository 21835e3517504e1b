//! Synthetic web pages that list posts.

pub const PAGE_URL: &str = "https://a.test/blog/";
pub const TITLES: [&str; 6] = [
    "Why the river bends twice",
    "Herons",
    "A short history of the ferry crossing",
    "Counting eels by moonlight",
    "What the flood left behind",
    "Notes on mending nets",
];
const PARAGRAPH: &str = "The water rose slowly through the night, and by morning the lower meadow had become a lake, which nobody minded.";

/// Repeats `template` for each post index, replacing `TITLE`, `LINK`, `DATE`, `PROSE` and `@` (the index).
pub fn render_posts(template: &str, indexes: std::ops::Range<usize>) -> String {
    let render_post = |index: usize| {
        template
            .replace("TITLE", TITLES[index])
            .replace("LINK", "/blog/post-@")
            .replace("DATE", "March 1@, 2026")
            .replace("PROSE", PARAGRAPH)
            .replace('@', &index.to_string())
    };
    indexes.map(render_post).collect()
}

pub fn render_all_posts(template: &str) -> String {
    render_posts(template, 0..TITLES.len())
}

/// Returns a page that has `content` among 100 other links, half of them in blocks not marked as navigation.
pub fn render_page(content: &str) -> String {
    let render_links = |text: &str, path: &str| -> String {
        (0..25).map(|number| format!("<li><a href='/{path}/{number}'>{text} {number}</a></li>")).collect()
    };
    format!(
        "<title>The Bank</title><nav><ul>{}</ul></nav><div class='x1'><ul>{}</ul></div><div>{content}</div>\
         <div class='sidebar'><ul>{}</ul></div><div class='x2'><ul>{}</ul></div>",
        render_links("Products and services for teams of", "product"),
        render_links("Section", "section"),
        render_links("An old favourite from the archives, number", "old"),
        render_links("Office", "office"),
    )
}

/// Returns the same six posts, with their titles, links and dates, in many kinds of markup.
#[rustfmt::skip]
pub fn render_layouts() -> Vec<String> {
    let row = "<li><span>DATE</span> <a href='LINK'>TITLE</a></li>";
    let card = "<div class='css-1x9a'><h3><a href='LINK'>TITLE</a></h3><span>DATE</span></div>";
    vec![
        format!("<table><tr><th>Date<th>Title<th>By{}</table>", render_all_posts("<tr><td>DATE<td><a href='LINK'>TITLE</a><td><a href='/people/jo'>Jo</a>")),
        format!("<dl>{}</dl>", render_all_posts("<dt><a href='LINK'>TITLE</a><dd>DATE<dd>PROSE")),
        format!("<dl>{}</dl>", render_all_posts("<dt>DATE<dd><a href='LINK'>TITLE</a>")),
        render_all_posts("<a href='LINK' class='block p-4'><img src='/@.jpg'><div class='text-xs'>News</div><div class='font-bold'>TITLE</div><div>PROSE</div><div>DATE</div></a>"),
        render_all_posts("<a href='LINK'><span>DATE</span><span>TITLE</span></a>"),
        format!("<h2>2026</h2><ul>{}</ul><h2>2025</h2><ul>{}</ul>", render_posts(row, 0..1), render_posts(row, 1..6)),
        format!("<ul><li>2026<ul>{}</ul><li>2025<ul>{}</ul></ul>", render_posts(row, 0..3), render_posts(row, 3..6)),
        format!("<div class='row'>{}</div><div class='row'>{}</div>", render_posts(card, 0..3), render_posts(card, 3..6)),
        render_all_posts("<div class='flex md:gap-4'><a href='/topics/water'>Water</a><h2 class='text-xl'>TITLE</h2><p>DATE</p><p>PROSE</p><a href='LINK'>Read more →</a></div>"),
        render_all_posts("<h2><a href='LINK'>TITLE</a></h2><p>DATE</p><p>PROSE See <a href='https://b.test/a-long-report-@'>the long report that was written on it, part @</a>.</p><hr>"),
        render_all_posts("<p>DATE - <a href='LINK'>TITLE</a></p>"),
        render_all_posts("<li><a href='LINK'>TITLE <time>DATE</time></a></li>"),
        render_all_posts("<div><h5><a href='/c/@'>Topic @</a></h5><h3>TITLE</h3><span>DATE</span><a href='LINK'></a></div>"),
        render_all_posts("DATE: <a href='LINK'>TITLE</a><br>"),
        render_all_posts("<div class='Card_root__a1B2c'><a href='LINK' aria-label='TITLE'></a><p class='Card_title__x9Z'>TITLE</p><p>DATE</p></div>"),
        render_all_posts("<li><div><b>TITLE</b> <i>DATE</i></div><a href='LINK'>PDF</a></li>"),
        render_all_posts("<article><h4><a href='/news'>News</a></h4><h2><a href='LINK'>TITLE</a></h2><time>DATE</time><ul><li><a href='/t/a@'>fishing</a><li><a href='/t/b@'>boats</a></ul></article>"),
        render_posts("<section class='hero'><a href='LINK'><h1>TITLE</h1></a><p>PROSE</p><time>DATE</time></section>", 0..1) + &render_posts(card, 1..6),
        format!("<ul>{}</ul>", render_all_posts("<li><a href='LINK'>TITLE</a> by <a href='/~jo'>Josephine Featherstonehaugh</a>, DATE</li>")),
        format!("<table>{}</table>", render_all_posts("<tr><td>@.<td><a href='LINK'>TITLE</a><tr><td><td>DATE | <a href='/talk?id=@'>1@ comments</a>")),
    ]
}
