from tests.helpers.html import create_test_client, fetch_html, select_texts

UNKNOWN_ID = 999_999


def test_liked_ids_follow_a_merge_and_unknown_ids_block_no_page(curator):
    target_id, merged_id, *_ = curator.get_public_values("name")
    curator.submit_edit("merge_landmarks", landmark=merged_id, into=target_id)
    client, query = curator.visitor_client, f"?liked={merged_id},{UNKNOWN_ID}"
    assert client.get(f"/list/ids{query}").json == {str(merged_id): target_id}
    for path in "/list", "/destinations/lyon/for-you", "/destinations/lyon/walk":
        notices = select_texts(fetch_html(client, path + query), ".notice")
        assert "Left out: 1 sight that the guide no longer has." in notices


def test_ids_are_not_reported_as_gone_while_there_is_no_guide(data_directory):
    assert create_test_client(data_directory).get("/list/ids?liked=1").status_code == 503
